backend: transformers
roles: [summariser, reasoner]
model: HuggingFaceTB/SmolLM2-135M-Instruct
