defaults: [all, _self_]
split: test
