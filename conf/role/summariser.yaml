max_new_tokens: 96
