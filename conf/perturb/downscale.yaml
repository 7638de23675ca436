# A smaller picture.
effect: downscale
amount: 0.25  # the new width and height, as a share of the old
