# Supervised: it learns from the train split, or from what `support` names. See docs/order_model.md.
predictor: seethink.benchmarks.flip.predictors.order_model.OrderModel
trained: null          # a run or its model.safetensors, in place of training
shuffle_labels: false  # a control: the score must fall to chance
seed: 0
more_captions: []      # further caption sets: presets, files, or {path: ..., key: ...}
text_encoder:
  model: sentence-transformers/all-MiniLM-L6-v2
  revision: null
picture_encoder:
  model: facebook/dinov2-small
  revision: null
  size: 112

# One scorer for each kind of input. Chosen by cross-validation inside the training flips.
captions:
  penalty: 1.5
  other_orders: 0.75  # the share of the loss that compares a story with all 23 of its wrong orders
  components: 384     # principal components in the terms between pictures; 0 leaves those terms out
  interaction: 1.5    # their scale
  weight: 1
pictures:
  penalty: 4
  other_orders: 0.75
  components: 192
  interaction: 1.5
  weight: 0.5
