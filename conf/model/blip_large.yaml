backend: transformers
roles: [captioner]
model: Salesforce/blip-image-captioning-large
instruction: null  # BLIP takes none
