# Knowledge and everyday pictures.
benchmarks: [mmmu, mmmu_pro, mmstar, mmbench, realworldqa, ai2d, hallusionbench]
set:
  modality: image
