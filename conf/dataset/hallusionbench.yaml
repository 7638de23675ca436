# HallusionBench: yes-or-no questions about illusions and edited figures.
# Checked: Columns against lmms-eval's and EvalScope's tasks.
# Differs: The score is the mean of aAcc, fAcc and qAcc on the questions with a picture, as in model reports. The paper includes those without one, and has GPT-4 mark the replies.
defaults: [table, _self_]
repo: lmms-lab-encoder/HallusionBench
revision: cd417161857aefb23d878d42cf1bb53aa9dd646f
split: image
columns: {id: none, question: question, options: none, answer: gt_answer, unused: all}
needs_pictures: true
answer_names: {"1": "yes", "0": "no"}
options_in: columns
answer_in: cell
instruction: The answer is either yes or no.
breakdowns: [category, subcategory]
metric: equal
aggregate: rows_and_groups
group_by: [[category, subcategory, set_id, figure_id], [category, subcategory, set_id, question_id]]
paper: "Guan and others, “HallusionBench: An Advanced Diagnostic Suite for Entangled Language Hallucination and Visual Illusion in Large Vision-Language Models”, 2024, arXiv:2310.14566"
citation: |-
  @inproceedings{guan2024hallusionbench,
    author = {Guan, Tianrui and Liu, Fuxiao and Wu, Xiyang and others},
    title = {{HallusionBench}: An Advanced Diagnostic Suite for Entangled Language Hallucination and Visual Illusion in Large Vision-Language Models},
    booktitle = {Proceedings of CVPR},
    year = {2024}
  }
