# LogicVista: reasoning puzzles whose options stand in the picture or in the question.
# Checked: Columns against lmms-eval's and EvalScope's tasks. 447 real questions loaded, without pictures.
# Differs: The official script has a model extract the letters. A question without an answer is left out.
defaults: [table, _self_]
repo: lscpku/LogicVista
split: test
columns: {id: "id?", question: question, options: none, answer: answer, unused: all}
needs_pictures: true
answer_in: cell
instruction: Give the letter or number that labels the right option. If several are right, give them all, with commas.
breakdowns: ["skill?"]
bad_rows: skip  # the dataset has a question without an answer
metric: equal
aggregate: mean
paper: "Xiao and others, “LogicVista: Multimodal LLM Logical Reasoning Benchmark in Visual Contexts”, 2024, arXiv:2407.04973"
citation: |-
  @article{xiao2024logicvista,
    author = {Xiao, Yijia and Sun, Edward and Liu, Tianyu and others},
    title = {{LogicVista}: Multimodal {LLM} Logical Reasoning Benchmark in Visual Contexts},
    journal = {arXiv preprint arXiv:2407.04973},
    year = {2024}
  }
