# A reasoner of the FLIP paper. The prices are US list prices of early 2025.
backend: openai
roles: [captioner, summariser, reasoner]
model: gemini-1.5-pro-002
base_url: https://generativelanguage.googleapis.com/v1beta/openai
api_key_env: GEMINI_API_KEY
unsupported: [seed, top_k, repetition_penalty]
temperature: null  # the paper left it to the service
price_input: 1.25
price_output: 5
