# For reasoner=order_model: a caption of each picture, and the picture itself.
captions: true
pictures: separate
