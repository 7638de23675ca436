backend: transformers
roles: [captioner]
model: Salesforce/blip2-flan-t5-xxl
dtype: bfloat16  # T5 can overflow in float16
quantisation: 8bit
template: "Question: {prompt} Answer:"
repetition_penalty: 1.2
