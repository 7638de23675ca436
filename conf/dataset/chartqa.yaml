# ChartQA: 2,500 questions about charts, half written by people and half by a model.
# Checked: Columns against lmms-eval's task. All 2,500 real questions loaded, without pictures.
# Differs: Only in the prompt and in how a reply is read.
defaults: [table, _self_]
repo: lmms-lab-encoder/ChartQA
split: test
columns: {question: question, options: none, answer: answer, unused: all}
needs_pictures: true
options_in: columns
answer_in: cell
instruction: The answer is one number or a few words. Write a number in digits, without its unit or a percent sign.
breakdowns: ["type?"]
metric: relaxed
aggregate: mean
paper: "Masry and others, “ChartQA: A Benchmark for Question Answering about Charts with Visual and Logical Reasoning”, 2022, arXiv:2203.10244"
citation: |-
  @inproceedings{masry2022chartqa,
    author = {Masry, Ahmed and Long, Do Xuan and Tan, Jia Qing and others},
    title = {{ChartQA}: A Benchmark for Question Answering about Charts with Visual and Logical Reasoning},
    booktitle = {Findings of ACL},
    year = {2022}
  }
