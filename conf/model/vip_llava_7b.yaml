backend: transformers
roles: [captioner, summariser, reasoner]
model: llava-hf/vip-llava-7b-hf
dtype: bfloat16
as_captioner:
  template: "A person asks about a picture, and an assistant answers accurately.###Human: {prompt}###Assistant:"
