# MuirBench: questions about several pictures at once, each with an unanswerable twin.
# Checked: Columns against lmms-eval's task.
# Differs: Only in the prompt and in how a reply is read.
defaults: [table, _self_]
repo: MUIRBENCH/MUIRBENCH
split: test
columns: {id: "idx?", question: question, options: options, answer: answer, unused: all}
needs_pictures: true
answer_is: letter
option_letters: keep
options_in: columns
picture_tags: from1
breakdowns: ["task?", "image_relation?", "image_type?"]
metric: equal
aggregate: mean
paper: "Wang and others, “MuirBench: A Comprehensive Benchmark for Robust Multi-image Understanding”, 2024, arXiv:2406.09411"
citation: |-
  @article{wang2024muirbench,
    author = {Wang, Fei and Fu, Xingyu and Huang, James Y. and others},
    title = {{MuirBench}: A Comprehensive Benchmark for Robust Multi-image Understanding},
    journal = {arXiv preprint arXiv:2406.09411},
    year = {2024}
  }
