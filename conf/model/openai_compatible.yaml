# Any server with OpenAI's chat API. Set base_url and model, and api_key_env if it wants a key.
backend: openai
roles: [captioner, summariser, reasoner]
