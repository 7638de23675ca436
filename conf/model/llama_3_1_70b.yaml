backend: transformers
roles: [summariser, reasoner]
model: meta-llama/Meta-Llama-3.1-70B-Instruct
dtype: bfloat16
device_map: auto
