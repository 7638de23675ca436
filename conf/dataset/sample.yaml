# Twelve emoji stories in FLIP's format. A score on them says nothing about a model.
benchmark: seethink.benchmarks.flip
source: null
bundled: data/sample
languages: [en]
