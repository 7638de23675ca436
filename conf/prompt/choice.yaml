# Decides by the probabilities of the answer tokens. For FLIP and single-choice questions.
defaults: [direct, _self_]
decide: choice
