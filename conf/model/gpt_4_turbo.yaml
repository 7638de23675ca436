# A reasoner of the FLIP paper. The prices are US list prices of early 2025.
backend: openai
roles: [captioner, summariser, reasoner]
model: gpt-4-turbo-2024-04-09
base_url: https://api.openai.com/v1
api_key_env: OPENAI_API_KEY
token_limit_key: max_completion_tokens
unsupported: [top_k, repetition_penalty]
price_input: 10
price_output: 30
