# FLIP: lettered captions and two orders of the letters.
defaults: [direct, _self_]
style: reframed
seed: 0  # of the lettering
