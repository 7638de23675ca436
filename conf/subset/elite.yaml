# MULTI-Elite: the 500 questions of the hard list.
defaults: [all, _self_]
named: [elite]
