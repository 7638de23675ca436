# The reasoner gets the text alone.
captions: false
