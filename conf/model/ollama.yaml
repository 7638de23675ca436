# Set model to a tag that has been pulled.
backend: openai
roles: [captioner, summariser, reasoner]
base_url: http://127.0.0.1:11434/v1
unsupported: [top_k, repetition_penalty]  # a Modelfile sets these
cuts_prompts: true
thinking_field: reasoning_effort
