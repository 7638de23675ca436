benchmark: seethink.benchmarks.flip
source: null  # a folder or archive, or a list of them, in place of the download
repo: aplesner-eth/FLIP-Challenge
revision: null  # a branch, tag or commit; the run records the commit
languages: [en]  # for OCR
