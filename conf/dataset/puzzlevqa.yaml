# PuzzleVQA: 2,000 abstract patterns. Each has a true caption, which serves as captioner=reference.
# Checked: 200 real questions loaded with their pictures, from the authors' repository.
# Differs: The paper asks for reasoning first, as `prompt=cot` does. `explanation` and `deduction` are never shown.
defaults: [table, _self_]
repo: declare-lab/puzzlevqa
split: train  # the only one
columns: {question: question, options: options, answer: answer, caption: "caption?", unused: all}
needs_pictures: true
answer_is: text
options_in: columns
breakdowns: ["category?", "file"]
metric: equal
aggregate: mean
paper: "Chia and others, “PuzzleVQA: Diagnosing Multimodal Reasoning Challenges of Language Models with Abstract Visual Patterns”, 2024, arXiv:2403.13315"
citation: |-
  @article{chia2024puzzlevqa,
    author = {Chia, Yew Ken and Toh, Vernon Yan Han and Ghosal, Deepanway and others},
    title = {{PuzzleVQA}: Diagnosing Multimodal Reasoning Challenges of Language Models with Abstract Visual Patterns},
    journal = {arXiv preprint arXiv:2403.13315},
    year = {2024}
  }
