backend: transformers
roles: [summariser, reasoner]
model: nvidia/Llama-3.1-Nemotron-70B-Instruct-HF
dtype: bfloat16
device_map: auto
