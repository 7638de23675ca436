# What every model is given as a captioner.
instruction: Describe this picture in one short sentence.
max_new_tokens: 48
temperature: 0
top_p: null
top_k: null
repetition_penalty: null
seed: null
attempt: 1        # any other number asks afresh, and keeps the earlier replies
accept_errors: 0  # the share of calls that may fail for a passing reason
