# MME: two yes-or-no questions for each picture, in 14 categories.
# Checked: Columns against lmms-eval's task. 2,350 real questions loaded, without pictures.
# Differs: The score is the sum of perception and cognition, out of 2,800. Some reports give perception alone.
defaults: [table, _self_]
repo: lmms-lab-encoder/MME
split: test
columns: {id: "id?", question: question, options: none, answer: answer, unused: all}
needs_pictures: true
options_in: columns
answer_in: cell
instruction: The answer is either yes or no.
breakdowns: ["category?"]
metric: equal
aggregate: mme
categories: [category, id]
group_by: ["question_id?"]
paper: "Fu and others, “MME: A Comprehensive Evaluation Benchmark for Multimodal Large Language Models”, 2023, arXiv:2306.13394"
citation: |-
  @article{fu2023mme,
    author = {Fu, Chaoyou and Chen, Peixian and Shen, Yunhang and others},
    title = {{MME}: A Comprehensive Evaluation Benchmark for Multimodal Large Language Models},
    journal = {arXiv preprint arXiv:2306.13394},
    year = {2023}
  }
