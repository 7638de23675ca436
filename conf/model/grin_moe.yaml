backend: transformers
roles: [summariser, reasoner]
model: microsoft/GRIN-MoE
dtype: bfloat16
device_map: auto
# It brings Python code of its own, so it runs only once you set trust_remote_code.
