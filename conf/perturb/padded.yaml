# A change that should not matter: a thin margin on each picture, and one more line break in the prompt.
effect: padded
amount: 0.02  # the margin on the right and below, as a share of the width and height
