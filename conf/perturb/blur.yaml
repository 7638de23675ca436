# A Gaussian blur.
effect: blur
amount: 0.02  # the radius, as a share of the picture's longer side
