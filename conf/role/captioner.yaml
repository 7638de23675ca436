instruction: Describe this picture in one short sentence.
max_new_tokens: 48
