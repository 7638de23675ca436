backend: transformers
roles: [summariser, reasoner]
model: HuggingFaceTB/SmolLM2-360M-Instruct
