instruction: null  # an OCR engine takes none; a vision-language model in this role needs one
max_new_tokens: null
