# Supervised: one of the FLIP paper's baselines. It needs modality=image.
predictor: seethink.benchmarks.flip.predictors.paper.Neighbours
trained: null
shuffle_labels: false
seed: 0
picture_encoder:
  model: microsoft/resnet-50
  revision: null
  size: 224
k: 18
