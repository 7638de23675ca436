# Another selected item's pictures. No item keeps a picture of its own.
effect: mismatched
seed: 0  # decides which item gets whose pictures
