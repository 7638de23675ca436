backend: transformers
roles: [summariser, reasoner]
model: google/flan-t5-small
max_new_tokens: short  # a tiny model often repeats itself up to any limit
