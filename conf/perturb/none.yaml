# The pictures as the dataset has them.
effect: null
