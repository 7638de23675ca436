# A plain grey picture of the same size in place of each picture.
effect: blank
