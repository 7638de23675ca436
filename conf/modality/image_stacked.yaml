# FLIP: the reasoner sees each story as one tall picture.
pictures: stacked
