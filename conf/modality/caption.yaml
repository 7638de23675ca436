# The reasoner reads a caption of each picture.
captions: true
