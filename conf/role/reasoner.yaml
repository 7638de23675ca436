# What every model is given as a reasoner.
max_new_tokens: auto  # what the benchmark and the prompt call for
temperature: 0
top_p: null
top_k: null
repetition_penalty: null
seed: null            # with a temperature above 0, each seed is an independent repeat
attempt: 1            # any other number asks afresh, and keeps the earlier replies
accept_errors: 0      # the share of calls that may fail for a passing reason
