backend: transformers
roles: [captioner, summariser, reasoner]
model: Qwen/Qwen2-VL-2B-Instruct
dtype: bfloat16
