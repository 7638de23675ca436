# Seeing, counting and comparing pictures.
benchmarks: [blink, muirbench, countbenchqa, erqa, pope, mme]
set:
  modality: image
