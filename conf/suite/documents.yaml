# Documents, charts and text in pictures.
benchmarks: [docvqa, infovqa, chartqa, textvqa, ocrbench]
set:
  modality: image
