# The experiment that `dvc repro` runs. `seethink list` shows the choices.
dataset: sample
subset: all
questions: all
modality: caption
captioner: smolvlm_256m
ocr: easyocr
summariser: none
reasoner: smollm2_360m
prompt: direct

# Single values, as in  set: {subset.limit: 50, runtime.batch_size: 4}
set: {}
