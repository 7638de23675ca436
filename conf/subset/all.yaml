# An item must meet every condition that is set. Those on groups also take a list.
split: null      # FLIP: train, validation or test
named: []        # the benchmark's own sets of ids, joined
ids: null        # a file: one id a line, a JSON list, or a table with an id column
consensus: null  # FLIP: Strong or Weak
pictures: null   # MULTI: none, one or several
subject: null    # MULTI: a name such as 数学, or an id prefix such as czsx
education: null  # MULTI: JuH, SeH, Uni, Driv or AAT
covered: false   # keep only the items that the caption files cover
limit: null      # a seeded sample; a larger limit contains the smaller
seed: 0          # of that sample
