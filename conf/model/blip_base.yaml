backend: transformers
roles: [captioner]
model: Salesforce/blip-image-captioning-base
instruction: null  # BLIP takes none
