benchmark: seethink.benchmarks.multi
source: null  # the release's zip or folder, or a list of them, in place of the download
repo: OpenDFM/MULTI-Benchmark
revision: 45286aa9c0ed9cac80d0435d6a371f58c460cf83
languages: [ch_sim, en]  # for OCR
answer_position: null    # start or end; by default start, and end where the prompt asks for reasoning
problem_file: null       # a file's name, where the source holds several versions
knowledge_file: null
