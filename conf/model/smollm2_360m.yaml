backend: transformers
roles: [reasoner]
model: HuggingFaceTB/SmolLM2-360M-Instruct
