_target_: seethink.models.hosted.OpenAIBackend
base_url: null               # the root of the API, such as http://127.0.0.1:8000/v1
model: null                  # as the server names it
token_limit_key: max_tokens  # or max_completion_tokens
thinking: null               # true or false; null leaves it to the model
thinking_field: chat_template_kwargs  # the field that carries it; or reasoning_effort, reasoning, thinking
thinking_tokens: 0           # added to max_new_tokens, since thinking counts towards the limit
reasoning_effort: null       # passed on as it is
extra_body: {}               # further fields of every request
max_picture_side: null       # in pixels; a larger picture is scaled down
exact_logprobs: false        # true weighs options through the fields that vLLM has for it, and llama_cpp through llama.cpp's
serve: null                  # a command that starts the server, as in [llama-server, -m, model.gguf, --port, '{port}']

# These cannot change a reply, so stored replies outlive a change to them.
api_key_env: null            # the name of the variable that holds the key; null sends no key
unsupported: []              # settings that the service ignores or rejects; setting one is an error
cuts_prompts: false          # true checks each prompt's token count, for a server that cuts one without an error
serve_timeout: 1800          # seconds for the `serve` command's server to answer
timeout: 600                 # seconds for the whole of one attempt
retries: 6                   # after a transient error, with waits of 1, 2, 4 ... 60 s or as the server asks
requests_per_minute: null    # spaces the requests of one process evenly, retries included
give_up_after: 10            # failed calls in a row that stop the run
max_concurrency: null        # how far runtime.concurrency=auto may grow; null keeps it at 8
batch: false                 # true sends the missing calls through the batch API, at half price
batch_timeout: 90000         # seconds to wait for a batch; a later run collects it
