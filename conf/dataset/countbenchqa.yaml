# CountBenchQA: counting two to ten objects. The questions were added to CountBench by Beyer and others, arXiv:2407.07726.
# Checked: Columns against lmms-eval's task.
# Differs: The column `text` states the count, and is never shown. lmms-eval's `countbenchqa` task shows it.
defaults: [table, _self_]
repo: vikhyatk/CountBenchQA
split: test
columns: {question: question, options: none, answer: number, unused: all}  # `text` is a caption that states the count
needs_pictures: true
options_in: columns
answer_in: cell
instruction: The answer is a whole number.
breakdowns: none
metric: equal
aggregate: mean
paper: "Paiss and others, “Teaching CLIP to Count to Ten”, 2023, arXiv:2302.12066"
citation: |-
  @inproceedings{paiss2023teaching,
    author = {Paiss, Roni and Ephrat, Ariel and Tov, Omer and others},
    title = {Teaching {CLIP} to Count to Ten},
    booktitle = {Proceedings of ICCV},
    year = {2023}
  }
