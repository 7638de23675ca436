# POPE: whether an object is in a photograph, with absent objects chosen in three ways.
# Checked: Columns against lmms-eval's and EvalScope's tasks. The 3,000 real adversarial questions loaded, without pictures.
# Differs: F1 is taken over all three settings together. An unreadable reply is wrong, where the official script takes it for yes.
defaults: [table, _self_]
repo: lmms-lab-encoder/POPE
split: test
columns: {id: "id?", question: "question?", options: none, answer: "answer?", unused: all}
needs_pictures: true
options_in: columns
answer_in: cell
instruction: The answer is either yes or no.
breakdowns: ["category?"]
metric: equal
aggregate: f1
paper: "Li and others, “Evaluating Object Hallucination in Large Vision-Language Models”, 2023, arXiv:2305.10355"
citation: |-
  @inproceedings{li2023evaluating,
    author = {Li, Yifan and Du, Yifan and Zhou, Kun and others},
    title = {Evaluating Object Hallucination in Large Vision-Language Models},
    booktitle = {Proceedings of EMNLP},
    year = {2023}
  }
