# MMMU: college questions in 30 subjects.
# Checked: Columns against its card and its evaluation code.
# Differs: The official script picks an option at random for an unreadable reply. A figure that only the explanation mentions is not shown.
defaults: [table, _self_]
repo: MMMU/MMMU
revision: 98e6ac0cb9b7b2cd2c991b85a50762edc4aedc68
config: all        # or subjects, as in [Math, Physics]
split: validation  # or dev, test
id_pattern: '(?:dev|validation|test)_(?P<subject>.+)_\d+'
columns: {id: "id?", question: question, answer: answer, unused: all}
needs_pictures: true
answer_is: letter
breakdowns: [subject, "topic_difficulty?"]
paper: "Yue and others, “MMMU: A Massive Multi-discipline Multimodal Understanding and Reasoning Benchmark for Expert AGI”, 2024, arXiv:2311.16502"
citation: |-
  @inproceedings{yue2023mmmu,
    author = {Yue, Xiang and Ni, Yuansheng and Zhang, Kai and others},
    title = {{MMMU}: A Massive Multi-discipline Multimodal Understanding and Reasoning Benchmark for Expert {AGI}},
    booktitle = {Proceedings of CVPR},
    year = {2024}
  }
