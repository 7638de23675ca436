# MMStar: 1,500 questions chosen so that the picture is needed.
# Checked: Columns against its card and lmms-eval's task.
# Differs: The whole reply is read, not only its start. The options are taken out of the question and listed anew.
defaults: [table, _self_]
repo: Lin-Chen/MMStar
revision: bc98d668301da7b14f648724866e57302778ab27
config: val
split: val
columns: {id: "index?", question: question, answer: answer, unused: all}
needs_pictures: true
answer_is: letter
options_in: question
breakdowns: ["category?", "l2_category?"]
paper: "Chen and others, “Are We on the Right Way for Evaluating Large Vision-Language Models?”, 2024, arXiv:2403.20330"
citation: |-
  @article{chen2024right,
    author = {Chen, Lin and Li, Jinsong and Dong, Xiaoyi and others},
    title = {Are We on the Right Way for Evaluating Large Vision-Language Models?},
    journal = {arXiv preprint arXiv:2403.20330},
    year = {2024}
  }
