# The reasoner reads the text that stands in each picture.
ocr: true
