backend: transformers
roles: [captioner, summariser, reasoner]
model: HuggingFaceTB/SmolVLM-500M-Instruct
processor:
  # Tiling enlarges even a small picture to 17 tiles. Figures with small print may need it.
  do_image_splitting: false
max_new_tokens: short  # a tiny model often repeats itself up to any limit
