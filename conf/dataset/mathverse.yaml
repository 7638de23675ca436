# MathVerse: 788 problems, each in five versions that move ever more of the text into the diagram.
# Checked: Columns against lmms-eval's and EvalScope's tasks.
# Differs: The official script has a model extract and mark each answer, and rules accept fewer formulas: add a judge. Many reports give only Vision Only, which is in `by_problem_version`.
defaults: [table, _self_]
repo: AI4Math/MathVerse
config: testmini  # or testmini_text_only, with the split text_only
split: testmini
columns: {id: "sample_index?", question: question, options: none, answer: answer, cluster: problem_index, unused: all}
needs_pictures: true
question_in: picture  # in the version Vision Only
answer_in: cell
instruction: If the problem offers options, give the letter of the right one. Otherwise give its final value or formula.
breakdowns: [problem_version, "question_type?", "metadata.subject?"]
metric: equal
aggregate: mean
paper: "Zhang and others, “MathVerse: Does Your Multi-modal LLM Truly See the Diagrams in Visual Math Problems?”, 2024, arXiv:2403.14624"
citation: |-
  @article{zhang2024mathverse,
    author = {Zhang, Renrui and Jiang, Dongzhi and Zhang, Yichi and others},
    title = {{MathVerse}: Does Your Multi-modal {LLM} Truly See the Diagrams in Visual Math Problems?},
    journal = {arXiv preprint arXiv:2403.14624},
    year = {2024}
  }
