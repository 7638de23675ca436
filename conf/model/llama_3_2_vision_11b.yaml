backend: transformers
roles: [captioner, summariser, reasoner]
model: meta-llama/Llama-3.2-11B-Vision-Instruct
dtype: bfloat16
