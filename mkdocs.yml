site_name: seethink
theme: readthedocs
use_directory_urls: false
validation:
  omitted_files: warn
  anchors: warn
  unrecognized_links: warn

nav:
  - index.md
  - tutorial.md
  - Run experiments: [configuration.md, sweeps.md, python.md, caching.md, training.md]
  - Benchmarks and data:
      [benchmarks.md, flip.md, multi.md, quiz.md, own_data.md, captions.md, few_shot.md, importing.md, new_benchmark.md, limits.md]
  - Models: [models.md, hosted.md, engines.md, batches.md, order_model.md]
  - Trust a score: [scoring.md, review.md, runs.md, controls.md]
  - Find out why: [diagnose.md, comparing.md, explain.md, report.md]
  - Write a paper: [leaderboard.md, figures.md, sharing.md]
  - Reference:
      - reference/commands.md
      - reference/config.md
      - reference/presets.md
      - reference/benchmarks.md
      - reference/metrics.md
      - reference/warnings.md
      - reference/formats.md
      - reference/python.md
  - evidence.md
  - architecture.md
