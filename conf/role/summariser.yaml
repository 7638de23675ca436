instruction: |-
  These notes describe one picture.

  {qa_pairs}

  Cut them to a single sentence that would let someone pick this picture out from others like it. Begin your reply with "Summary:".
max_new_tokens: auto  # 1,024, or less if the context is smaller; `short` is 96
