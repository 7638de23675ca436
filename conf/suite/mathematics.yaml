# Mathematics and logic with figures.
benchmarks: [mathvista, mathvision, mathverse, dynamath, logicvista, puzzlevqa]
set:
  modality: image
