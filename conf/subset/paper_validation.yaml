# The FLIP paper's 3,502 validation flips: today's validation split, and 1,751 flips now in train.
defaults: [all, _self_]
named: [val_half_1, val_half_2]
