# What `dvc repro` runs. `seethink list` shows the choices.
experiment: quiz

# A choice here wins. Where it is null, the experiment's applies, or else the default.
dataset: null
subset: null
questions: null
modality: null
captioner: null
ocr: null
summariser: null
reasoner: null
judge: null
prompt: null
perturb: null

# Single values, as in  set: {subset.limit: 50, runtime.batch_size: 4}
set: {}
