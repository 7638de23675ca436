# Asks for reasoning first, then the answer.
defaults: [direct, _self_]
reasoning: true
