backend: transformers
roles: [captioner]
model: Salesforce/blip2-opt-2.7b
dtype: bfloat16
template: "Question: {prompt} Answer:"
repetition_penalty: 1.2
