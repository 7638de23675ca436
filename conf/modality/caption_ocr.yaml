# The reasoner reads a caption of each picture and the text that stands in it.
captions: true
ocr: true
