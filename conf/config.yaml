defaults:
  - dataset: sample
  - subset: all
  - questions: all
  - modality: caption
  - perturb: none
  - captioner: smolvlm_256m
  - ocr: easyocr
  - summariser: none
  - reasoner: smollm2_360m
  - judge: none
  - prompt: direct
  - _self_

name: null  # of the run folder; by default made from the choices

# Labelled items that a reasoner may learn from. An evaluated item is never among them.
support:
  split: null
  named: []
  ids: null
  limit: null
  seed: 0

# Nothing here changes a result, and nothing here reruns a stage.
runtime:
  batch_size: auto  # what fits on a GPU, and 16 elsewhere; a number is the most requests at once
  shortcuts: true  # false makes a local model read every prompt whole
  concurrency: auto  # requests in flight to a server; auto is 8, and grows against vLLM
  device: auto    # or cpu, mps, cuda, cuda:1; all puts a copy of a local model on every GPU
  max_cost: null  # the most that a whole command may spend, over all roles, cells and shards
  # For `seethink run` alone: split one run's calls into shards that share the store.
  shards: 1
  shard: null        # make only this shard's calls, counting from 0, and write no run
  shard_devices: []  # a device for each shard in turn, as in [cuda:0, cuda:1]
