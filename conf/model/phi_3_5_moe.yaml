backend: transformers
roles: [summariser, reasoner]
model: microsoft/Phi-3.5-MoE-instruct
dtype: bfloat16
device_map: auto
