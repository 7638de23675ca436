backend: transformers
roles: [captioner, summariser, reasoner]
# Name any hub id or folder, as in reasoner.model=openai-community/gpt2.
