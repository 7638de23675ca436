backend: transformers
roles: [reasoner]
model: HuggingFaceTB/SmolLM2-135M-Instruct
