backend: transformers
roles: [captioner, summariser, reasoner]
model: llava-hf/llava-v1.6-vicuna-13b-hf
dtype: bfloat16
