# The reasoner sees each picture in its place.
pictures: separate
