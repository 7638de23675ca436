# RealWorldQA: spatial questions about everyday photographs. Each question lists its own options, if it has any.
# Checked: Columns against lmms-eval's and EvalScope's tasks.
# Differs: Numbers are compared by value, so `two` is right for 2.
defaults: [table, _self_]
repo: lmms-lab-encoder/RealWorldQA
split: test
columns: {question: question, options: none, answer: answer, unused: all}
needs_pictures: true
answer_in: cell
instruction: If options are listed, give the letter of the right one. Otherwise give one word or one number.
breakdowns: none
metric: equal
aggregate: mean
paper: "xAI, “RealWorldQA”, 2024"
citation: |-
  @misc{xai2024realworldqa,
    author = {{xAI}},
    title = {{RealWorldQA}},
    howpublished = {https://huggingface.co/datasets/xai-org/RealworldQA},
    year = {2024}
  }
