# MATH-Vision: problems from mathematics competitions.
# Checked: Columns against its card and scorer. All 3,040 real rows of `test` loaded, without pictures.
# Differs: Formulas are compared by value, not by its own rules for LaTeX. Where one picture combines several, `<image2>` reads “(part 2 of the picture)”.
defaults: [table, _self_]
repo: MathLLMs/MathVision
revision: 2837ddb3f13abaf6b3997c12d80753e5470bd46a
split: test  # or testmini
columns: {id: "id?", question: question, options: "options?", answer: answer, unused: all}
needs_pictures: true
answer_is: letter
options_in: columns
breakdowns: ["subject?", "level?"]
paper: "Wang and others, “Measuring Multimodal Mathematical Reasoning with MATH-Vision Dataset”, 2024, arXiv:2402.14804"
citation: |-
  @inproceedings{wang2024measuring,
    author = {Wang, Ke and Pan, Junting and Shi, Weikang and others},
    title = {Measuring Multimodal Mathematical Reasoning with {MATH-Vision} Dataset},
    booktitle = {Neural Information Processing Systems, Datasets and Benchmarks Track},
    year = {2024}
  }
