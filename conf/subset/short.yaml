# The FLIP paper's short train and validation sets. 16 of their 595 ids no longer exist.
defaults: [all, _self_]
named: [short_train, short_validation]
