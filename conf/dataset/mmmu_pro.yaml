# MMMU-Pro: harder MMMU questions, with up to ten options or as screenshots.
# Checked: Columns against its card and its inference script. All 1,730 real rows of `standard (10 options)` and 50 of `vision` loaded, with stand-in pictures.
# Differs: The official script picks at random for an unreadable reply, and sends the pictures after the text. In `vision` the prompt holds only the screenshot.
defaults: [table, _self_]
repo: MMMU/MMMU_Pro
revision: 563f3e84bb3b90893083a1f039cfa13077f2302b
config: standard (10 options)  # or vision, standard (4 options)
split: test
columns: {id: "id?", options: "options?", answer: answer, unused: all}
needs_pictures: true
answer_is: letter
options_in: picture  # concerns only `vision`, whose rows have no question
breakdowns: ["subject?", "topic_difficulty?"]
paper: "Yue and others, “MMMU-Pro: A More Robust Multi-discipline Multimodal Understanding Benchmark”, 2024, arXiv:2409.02813"
citation: |-
  @article{yue2024mmmu,
    author = {Yue, Xiang and Zheng, Tianyu and Ni, Yuansheng and others},
    title = {{MMMU-Pro}: A More Robust Multi-discipline Multimodal Understanding Benchmark},
    journal = {arXiv preprint arXiv:2409.02813},
    year = {2024}
  }
