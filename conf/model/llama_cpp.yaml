# Set model to a name for the weights that are loaded: stored replies are told apart by it.
backend: openai
roles: [captioner, summariser, reasoner]
base_url: http://127.0.0.1:8080/v1
unsupported: [repetition_penalty]  # it takes extra_body.repeat_penalty
