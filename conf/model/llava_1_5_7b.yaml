backend: transformers
roles: [captioner, summariser, reasoner]
model: llava-hf/llava-1.5-7b-hf
dtype: bfloat16
