backend: transformers
roles: [summariser, reasoner]
model: google/flan-t5-small
