backend: transformers
roles: [summariser, reasoner]
model: Qwen/Qwen2.5-72B-Instruct-GPTQ-Int8
dtype: float16
device_map: auto
