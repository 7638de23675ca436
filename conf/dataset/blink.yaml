# BLINK: 14 tasks of visual perception, many with several pictures.
# Checked: Columns against its evaluation script and lmms-eval's task.
# Differs: The official script has a model read unclear replies. Its disclaimer about people in pictures is not sent.
defaults: [table, _self_]
repo: BLINK-Benchmark/BLINK
revision: a3666eb249237ba3d5eca8db21176cc47967e040
config: all  # or tasks, as in [Counting, Jigsaw]
split: val   # or test, whose answers are not public
# `prompt` says what each picture is for, which `question` leaves out. It ends with the options.
columns: {id: "idx?", question: "prompt?", answer: answer, unused: all}
needs_pictures: true
answer_is: letter
options_in: question
breakdowns: ["sub_task?"]
aggregate: mean_of_groups
categories: [sub_task, id]
paper: "Fu and others, “BLINK: Multimodal Large Language Models Can See but Not Perceive”, 2024, arXiv:2404.12390"
citation: |-
  @article{fu2024blink,
    author = {Fu, Xingyu and Hu, Yushi and Li, Bangzheng and others},
    title = {{BLINK}: Multimodal Large Language Models Can See but Not Perceive},
    journal = {arXiv preprint arXiv:2404.12390},
    year = {2024}
  }
