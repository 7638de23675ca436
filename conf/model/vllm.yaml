# A vLLM server that you have started. Set model to the name that it was started with.
backend: openai
roles: [captioner, summariser, reasoner]
base_url: http://127.0.0.1:8000/v1
exact_logprobs: true
max_concurrency: 256
