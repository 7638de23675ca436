# MMBench, with each question in every order of its options, in the LMMs-Lab's copy. See docs/benchmarks.md.
defaults: [table, _self_]
repo: lmms-lab/MMBench
revision: 56ba1af8954932c4804bd3f522e05ed96e63b654
config: en  # or cn
split: dev  # or test, whose answers are not public
columns: {id: "index?", question: question, answer: "answer?"}
answer_is: letter
empty: ["nan"]
breakdowns: ["category?", "l2_category?"]
aggregate: circular
paper: "Liu and others, “MMBench: Is Your Multi-modal Model an All-around Player?”, 2023, arXiv:2307.06281"
citation: |-
  @article{liu2023mmbench,
    author = {Liu, Yuan and Duan, Haodong and Zhang, Yuanhan and others},
    title = {{MMBench}: Is Your Multi-modal Model an All-around Player?},
    journal = {arXiv preprint arXiv:2307.06281},
    year = {2023}
  }
