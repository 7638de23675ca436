backend: transformers
roles: [captioner]
model: Salesforce/blip2-opt-6.7b-coco
dtype: float16
quantisation: 8bit
template: "Question: {prompt} Answer:"
repetition_penalty: 1.2
