# A llama.cpp server that you have started. Set model to any name for its weights.
backend: openai
roles: [captioner, summariser, reasoner]
base_url: http://127.0.0.1:8080/v1
exact_logprobs: llama_cpp
unsupported: [repetition_penalty]  # it takes extra_body.repeat_penalty
