# FLIP: asks nothing, and takes the order of the captions that a local model finds the likelier text.
defaults: [direct, _self_]
decide: likelihood
