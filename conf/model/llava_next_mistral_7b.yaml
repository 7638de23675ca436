backend: transformers
roles: [captioner, summariser, reasoner]
model: llava-hf/llava-v1.6-mistral-7b-hf
dtype: bfloat16
