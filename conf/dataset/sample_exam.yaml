# Fourteen questions in the format of MULTI. A score on them says nothing about a model.
defaults: [multi, _self_]
bundled: data/sample_exam
repo: null
revision: null
