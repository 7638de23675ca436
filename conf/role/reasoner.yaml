max_new_tokens: auto  # what the benchmark and the prompt call for
