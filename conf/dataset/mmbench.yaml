# MMBench, with each question in every order of its options, in the LMMs-Lab's copy.
# Checked: Columns against lmms-eval's task. The 4,377 real rows of a VLMEvalKit result file loaded, without pictures.
# Differs: The official script has a model read unclear replies. This is version 1.0, and most reports use 1.1, which is VLMEvalKit's MMBench_DEV_EN_V11.tsv.
defaults: [table, _self_]
repo: lmms-lab-encoder/MMBench
revision: 56ba1af8954932c4804bd3f522e05ed96e63b654
config: en  # or cn
split: dev  # or test, whose answers are not public
columns: {id: "index?", question: question, answer: "answer?", unused: all}
needs_pictures: true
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
