backend: transformers
roles: [captioner, summariser, reasoner]
model: Qwen/Qwen2-VL-72B-Instruct-GPTQ-Int8
dtype: float16
device_map: auto
