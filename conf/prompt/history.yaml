# FLIP: exemplars from an earlier run, half answered rightly and half wrongly.
defaults: [direct, _self_]
style: history
run: null  # a finished run on other items, by name or folder
k: 2
seed: 0
