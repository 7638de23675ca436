# TextVQA: questions about the words in photographs, each with ten people's answers.
# Checked: Columns against lmms-eval's task. All 5,000 real questions loaded, without pictures.
# Differs: The dataset's OCR tokens are not shown, although some reports show them.
defaults: [table, _self_]
repo: lmms-lab-encoder/textvqa
split: validation  # or test, whose answers are not public
columns: {id: "question_id?", question: question, options: none, answer: "answers?", unused: all}
needs_pictures: true
options_in: columns
answer_in: cell
instruction: The answer is a word or a short phrase.
breakdowns: none
metric: vqa
aggregate: mean
paper: "Singh and others, “Towards VQA Models That Can Read”, 2019, arXiv:1904.08920"
citation: |-
  @inproceedings{singh2019towards,
    author = {Singh, Amanpreet and Natarajan, Vivek and Shah, Meet and others},
    title = {Towards {VQA} Models That Can Read},
    booktitle = {Proceedings of CVPR},
    year = {2019}
  }
