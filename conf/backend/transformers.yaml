_target_: seethink.models.local.TransformersBackend
model: null               # a hub id or a folder
revision: null            # a branch, tag or commit; the run records the commit
base_model: null          # for a PEFT adapter, a hub id or a folder in place of the base model that its config names
base_revision: null       # a branch, tag or commit of that base model
dtype: float32            # or bfloat16, float16, in which replies can vary with the batch; auto is the checkpoint's own
quantisation: null        # 8bit or 4bit, through bitsandbytes
device_map: null          # auto spreads the model over all GPUs
trust_remote_code: null   # true lets the checkpoint run Python code of its own
template: null            # plain text around {prompt}, in place of the checkpoint's chat template
context_length: null      # by default what the checkpoint states
processor: {}             # options for the tokenizer or processor
thinking: null            # true or false; null leaves it to the chat template
thinking_tokens: null     # added to max_new_tokens, since thinking counts towards the limit
reasoning_effort: null    # for a chat template that takes one, such as gpt-oss's
engine: null              # vllm or llama_cpp runs the model in a server that is started for it; a .gguf file implies llama_cpp
engine_args: []           # further arguments for that server
engine_program: null      # the path of `vllm` or `llama-server`; by default found on PATH, or in ~/vllm/bin
