# OCRBench: 1,000 questions that test reading, from single words to handwritten formulas.
# Checked: Columns against lmms-eval's and EvalScope's tasks.
# Differs: Papers give points out of 1,000, which is ten times our percentage.
defaults: [table, _self_]
repo: echo840/OCRBench
split: test
columns: {question: question, options: none, answer: answer, unused: all}
needs_pictures: true
options_in: columns
answer_in: cell
instruction: Copy any text exactly as the picture writes it.
breakdowns: [dataset, "question_type?"]
metric: contains
metric_by: {dataset: {HME100k: contains_formula}}
aggregate: mean
paper: "Liu and others, “OCRBench: On the Hidden Mystery of OCR in Large Multimodal Models”, 2023, arXiv:2305.07895"
citation: |-
  @article{liu2023ocrbench,
    author = {Liu, Yuliang and Li, Zhang and Huang, Mingxin and others},
    title = {{OCRBench}: On the Hidden Mystery of {OCR} in Large Multimodal Models},
    journal = {arXiv preprint arXiv:2305.07895},
    year = {2023}
  }
