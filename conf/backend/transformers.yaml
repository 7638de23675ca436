_target_: seethink.models.local.TransformersBackend
model: null               # a hub id or a folder
revision: null            # a branch, tag or commit; the run records the commit
dtype: float32            # or bfloat16, float16, in which replies can vary with the batch
quantisation: null        # 8bit or 4bit, through bitsandbytes
device_map: null          # auto spreads the model over all GPUs
trust_remote_code: null   # true lets the checkpoint run Python code of its own
template: null            # plain text around {prompt}, in place of the checkpoint's chat template
context_length: null      # by default what the checkpoint states
processor: {}             # options for the tokenizer or processor
