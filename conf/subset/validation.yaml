defaults: [all, _self_]
split: validation
