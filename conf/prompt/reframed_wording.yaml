# FLIP: the reframed question over the two stories, as in the runs behind the paper's Table 8.
defaults: [direct, _self_]
style: reframed_wording
