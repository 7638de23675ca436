# Gaussian noise on every pixel.
effect: noise
amount: 0.25  # the standard deviation, as a share of the range from black to white
seed: 0       # draws the noise
