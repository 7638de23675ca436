backend: transformers
roles: [reasoner]
model: google/flan-t5-small
