# InfographicVQA: questions about infographics.
# Checked: Columns against lmms-eval's and EvalScope's tasks.
# Differs: Most reports give the test split, whose answers are not public.
defaults: [table, _self_]
repo: lmms-lab-encoder/DocVQA
revision: 539088ef8a8ada01ac8e2e6d4e372586748a265e
config: InfographicVQA
split: validation  # or test, whose answers are not public
columns: {id: "questionId?", question: question, options: none, answer: "answers?", unused: all}
needs_pictures: true
options_in: columns
answer_in: cell
instruction: The answer is a few words or a number. Where it stands in the picture, copy it as it is written there.
breakdowns: ["answer_type?"]
metric: anls
aggregate: mean
paper: "Mathew and others, “InfographicVQA”, 2022, arXiv:2104.12756"
citation: |-
  @inproceedings{mathew2022infographicvqa,
    author = {Mathew, Minesh and Bagal, Viraj and Tito, Rubèn and others},
    title = {{InfographicVQA}},
    booktitle = {Proceedings of WACV},
    year = {2022}
  }
