backend: transformers
roles: [summariser, reasoner]
model: HuggingFaceTB/SmolLM2-360M-Instruct
max_new_tokens: short  # a tiny model often repeats itself up to any limit
