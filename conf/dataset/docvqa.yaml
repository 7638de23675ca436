# DocVQA: questions about scanned documents.
# Checked: Columns against lmms-eval's and EvalScope's tasks.
# Differs: Most reports give the test split, whose answers are not public.
defaults: [table, _self_]
repo: lmms-lab-encoder/DocVQA
revision: 539088ef8a8ada01ac8e2e6d4e372586748a265e
config: DocVQA
split: validation  # or test, whose answers are not public
columns: {id: "questionId?", question: question, options: none, answer: "answers?", unused: all}
needs_pictures: true
options_in: columns
answer_in: cell
instruction: The answer is a few words or a number. Where it stands in the picture, copy it as it is written there.
breakdowns: ["question_types?"]
metric: anls
aggregate: mean
paper: "Mathew and others, “DocVQA: A Dataset for VQA on Document Images”, 2021, arXiv:2007.00398"
citation: |-
  @inproceedings{mathew2021docvqa,
    author = {Mathew, Minesh and Karatzas, Dimosthenis and others},
    title = {{DocVQA}: A Dataset for {VQA} on Document Images},
    booktitle = {Proceedings of WACV},
    year = {2021}
  }
