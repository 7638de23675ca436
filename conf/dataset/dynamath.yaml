# DynaMath: 501 mathematics questions, each in ten variants that share its `id`.
# Checked: Columns against lmms-eval's task.
# Differs: The score is the worst case: the share of questions that are right in every variant. `mean_of_rows` is the average case. A text must equal its reference, where the official script accepts a part of it.
defaults: [table, _self_]
repo: kcz358/DynaMath
split: test
columns: {id: none, question: question, options: none, answer: ground_truth, unused: all}
needs_pictures: true
answer_in: cell
instruction: If options are listed, give the letter of the right one. Write a number as a decimal, to three places.
breakdowns: ["subject?", "answer_type?", "knowledge_level?"]
metric: equal
absolute_tolerance: 0.001
aggregate: all_in_group
group_by: [id]
paper: "Zou and others, “DynaMath: A Dynamic Visual Benchmark for Evaluating Mathematical Reasoning Robustness of Vision Language Models”, 2024, arXiv:2411.00836"
citation: |-
  @article{zou2024dynamath,
    author = {Zou, Chengke and Guo, Xingang and Yang, Rui and others},
    title = {{DynaMath}: A Dynamic Visual Benchmark for Evaluating Mathematical Reasoning Robustness of Vision Language Models},
    journal = {arXiv preprint arXiv:2411.00836},
    year = {2024}
  }
