# Blind: it always answers with the left stack.
predictor: seethink.benchmarks.flip.predictors.blind.AlwaysLeft
