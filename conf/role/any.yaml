# What a model is given in every role. The role's own file, the back end's and the model's come on top.
temperature: 0      # 0 takes the likeliest token, and more samples
top_p: null         # sample only from the likeliest tokens that add up to this probability
top_k: null         # sample only from this many of the likeliest tokens
repetition_penalty: null  # above 1, a token that has occurred becomes less likely
seed: null          # with a temperature above 0, each seed is an independent repeat
stop_after: null    # a regular expression: a local model stops at a match; `answer` is FLIP's own
attempt: 1          # any other number asks afresh, and keeps the earlier replies
accept_errors: 0    # the share of calls that may fail with a transient error
price_input: null   # for a million tokens
price_output: null
price_cache_read: null   # for prompt tokens that the service reads from its cache; by default price_input
price_cache_write: null  # for those that it writes there; by default 1.25 times price_input
max_cost: null      # the most that this role's new calls may cost in one run
