defaults: [all, _self_]
split: train
