_target_: seethink.models.local.TransformersBackend
model: null           # a hub id or a folder
revision: null        # a branch, tag or commit; the run records the commit
dtype: float32        # or bfloat16, float16, in which replies can vary with the batch
context_length: null  # by default what the checkpoint states
processor: {}         # options for the tokenizer or processor
