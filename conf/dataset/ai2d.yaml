# AI2D: school science questions about diagrams.
# Checked: Columns against lmms-eval's task.
# Differs: This copy masks the diagrams' labels. Some reports use the unmasked pictures, which score higher.
defaults: [table, _self_]
repo: lmms-lab-encoder/ai2d
split: test
columns: {question: question, options: options, answer: answer, unused: all}
needs_pictures: true
answer_is: index0
option_letters: keep
options_in: columns
breakdowns: none
metric: equal
aggregate: mean
paper: "Kembhavi and others, “A Diagram Is Worth a Dozen Images”, 2016, arXiv:1603.07396"
citation: |-
  @inproceedings{kembhavi2016diagram,
    author = {Kembhavi, Aniruddha and Salvato, Mike and Kolve, Eric and others},
    title = {A Diagram Is Worth a Dozen Images},
    booktitle = {Proceedings of ECCV},
    year = {2016}
  }
