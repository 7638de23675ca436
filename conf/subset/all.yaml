# An item must meet every condition that is set.
split: null
named: []        # the benchmark's own sets of ids, joined
ids: null        # a file: one id a line, or a JSON list
consensus: null  # FLIP: Strong or Weak
covered: false   # keep only the items that the caption files cover
limit: null      # a seeded sample; a larger limit contains the smaller
seed: 0
