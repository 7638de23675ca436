max_new_tokens: auto  # 4,096, and 8,192 to reason first, or less if the context is smaller; `short` fits a bare answer
