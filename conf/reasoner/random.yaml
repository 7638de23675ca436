# Blind: a seeded coin.
predictor: seethink.benchmarks.flip.predictors.blind.SeededRandom
seed: 0
