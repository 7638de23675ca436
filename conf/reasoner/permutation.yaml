# Blind and supervised: it sees only how the two orders are permuted against each other.
predictor: seethink.benchmarks.flip.predictors.blind.Permutation
trained: null
shuffle_labels: false
seed: 0
