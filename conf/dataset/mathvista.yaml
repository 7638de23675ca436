# MathVista: mathematics in charts, diagrams and photographs.
# Checked: Columns against its card, query builder and scorer. All 1,000 real rows of `testmini` loaded, with stand-in pictures.
# Differs: The official script takes the option nearest in spelling, even for a refusal, and cuts 3.7 to the integer 3.
defaults: [table, _self_]
repo: AI4Math/MathVista
revision: 2b6ad69445fbb5695c9b165475e8decdbeb97747
split: testmini  # or test, whose answers are not public
columns: {id: "pid?", question: question, answer: answer, unit: "unit?", decimals: "precision?", unused: all}
needs_pictures: true
options_in: columns
breakdowns: ["answer_type?", "metadata.task?", "metadata.category?", "metadata.context?", "metadata.grade?", "metadata.language?"]
paper: "Lu and others, “MathVista: Evaluating Mathematical Reasoning of Foundation Models in Visual Contexts”, ICLR 2024"
citation: |-
  @inproceedings{lu2024mathvista,
    author = {Lu, Pan and Bansal, Hritik and Xia, Tony and others},
    title = {{MathVista}: Evaluating Mathematical Reasoning of Foundation Models in Visual Contexts},
    booktitle = {International Conference on Learning Representations (ICLR)},
    year = {2024}
  }
