# ERQA: 400 questions about what a robot sees. Each question lists its own options.
# Checked: Columns against lmms-eval's and EvalScope's tasks.
# Differs: All pictures stand before the question, as in lmms-eval. The official script places them inside it.
defaults: [table, _self_]
repo: FlagEval/ERQA
split: test
columns: {id: "question_id?", question: question, options: none, answer: answer, unused: all}
needs_pictures: true
instruction: Give the letter of the right option.
breakdowns: ["question_type?"]
metric: equal
aggregate: mean
paper: "Gemini Robotics Team, “Gemini Robotics: Bringing AI into the Physical World”, 2025, arXiv:2503.20020"
citation: |-
  @article{gemini2025robotics,
    author = {{Gemini Robotics Team}},
    title = {Gemini Robotics: Bringing {AI} into the Physical World},
    journal = {arXiv preprint arXiv:2503.20020},
    year = {2025}
  }
