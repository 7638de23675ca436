# One fixed graph. compose always runs; each later stage reruns when its entry in outputs/resolved.yaml
# changes, which covers its settings, the outside files that it reads and the library code that it runs.
stages:
  compose:
    cmd: python -m stages.compose
    always_changed: true
    deps: [stages/compose.py]
    params:
      - params.yaml:
    outs:
      - outputs/resolved.yaml: {cache: false}

  download:
    cmd: python -m stages.download
    deps: [stages/download.py]
    params:
      - outputs/resolved.yaml: [stages.download]
    outs: [outputs/work/manifest.jsonl]

  select:
    cmd: python -m stages.select
    deps: [stages/select.py, outputs/work/manifest.jsonl]
    params:
      - outputs/resolved.yaml: [stages.select]
    outs: [outputs/work/evaluated.jsonl, outputs/work/support.jsonl, outputs/work/labels.jsonl]

  caption:
    cmd: python -m stages.caption
    deps: [stages/caption.py, outputs/work/evaluated.jsonl, outputs/work/support.jsonl]
    params:
      - outputs/resolved.yaml: [stages.caption]
    outs: [outputs/work/captions.jsonl]

  summarise:
    cmd: python -m stages.summarise
    deps:
      - stages/summarise.py
      - outputs/work/evaluated.jsonl
      - outputs/work/support.jsonl
      - outputs/work/captions.jsonl
    params:
      - outputs/resolved.yaml: [stages.summarise]
    outs: [outputs/work/summaries.jsonl]

  ocr:
    cmd: python -m stages.ocr
    deps: [stages/ocr.py, outputs/work/evaluated.jsonl, outputs/work/support.jsonl]
    params:
      - outputs/resolved.yaml: [stages.ocr]
    outs: [outputs/work/ocr.jsonl]

  prompt:
    cmd: python -m stages.prompt
    deps:
      - stages/prompt.py
      - outputs/work/evaluated.jsonl
      - outputs/work/support.jsonl
      - outputs/work/captions.jsonl
      - outputs/work/summaries.jsonl
      - outputs/work/ocr.jsonl
    params:
      - outputs/resolved.yaml: [stages.prompt]
    outs: [outputs/work/prompts.jsonl]

  embed:
    cmd: python -m stages.embed
    deps:
      - stages/embed.py
      - outputs/work/evaluated.jsonl
      - outputs/work/support.jsonl
      - outputs/work/captions.jsonl
      - outputs/work/summaries.jsonl
    params:
      - outputs/resolved.yaml: [stages.embed]
    outs: [outputs/work/caption_vectors.jsonl, outputs/work/picture_vectors.jsonl]

  fit:
    cmd: python -m stages.fit
    deps:
      - stages/fit.py
      - outputs/work/evaluated.jsonl
      - outputs/work/support.jsonl
      - outputs/work/caption_vectors.jsonl
      - outputs/work/picture_vectors.jsonl
    params:
      - outputs/resolved.yaml: [stages.fit]
    outs: [outputs/work/model.safetensors]

  reason:
    cmd: python -m stages.reason
    deps:
      - stages/reason.py
      - outputs/work/prompts.jsonl
      - outputs/work/evaluated.jsonl
      - outputs/work/caption_vectors.jsonl
      - outputs/work/picture_vectors.jsonl
      - outputs/work/model.safetensors
    params:
      - outputs/resolved.yaml: [stages.reason]
    outs: [outputs/work/replies.jsonl]

  score:
    cmd: python -m stages.score
    deps:
      - stages/score.py
      - outputs/work/evaluated.jsonl
      - outputs/work/labels.jsonl
      - outputs/work/captions.jsonl
      - outputs/work/summaries.jsonl
      - outputs/work/ocr.jsonl
      - outputs/work/prompts.jsonl
      - outputs/work/caption_vectors.jsonl
      - outputs/work/picture_vectors.jsonl
      - outputs/work/replies.jsonl
    params:
      - outputs/resolved.yaml: [stages.score]
    outs:
      - outputs/current/config.yaml
      - outputs/current/items.jsonl
      - outputs/current/predictions.jsonl
      - outputs/current/usage.json
    metrics:
      - outputs/current/metrics.json: {cache: false}
    plots:
      - outputs/work/breakdown.json: {template: bar_horizontal, x: score, y: items}

  report:
    cmd: python -m stages.report
    deps:
      - stages/report.py
      - outputs/current/config.yaml
      - outputs/current/items.jsonl
      - outputs/current/predictions.jsonl
      - outputs/current/metrics.json
      - outputs/current/usage.json
    params:
      - outputs/resolved.yaml: [stages.report]
    outs:
      - outputs/report.html: {cache: false}  # it holds the dataset's pictures, so `dvc push` must not carry it

# `seethink run` keeps these two files, which list every run in outputs/runs/.
metrics:
  - outputs/scores.json
plots:
  - outputs/scores_plot.json:
      template: bar_horizontal
      x: score
      y: run
