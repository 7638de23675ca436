"""Make a wording file from your own copy of MULTI's official repository. Its code is read, never run.

example:
  seethink wording ../MULTI-Benchmark -o data/official_zh.yaml
  seethink run dataset=multi prompt.wording=data/official_zh.yaml
"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", type=Path, metavar="PATH", help="the repository, or its eval/prompts.py")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", required=True, help="the YAML file to write")
    parser.add_argument("--language", choices=("zh", "en"), default="zh")


def run(arguments: argparse.Namespace) -> None:
    from seethink.benchmarks.multi.official_wording import official_wording
    from seethink.errors import UserError
    from seethink.files.writing import write_yaml

    if arguments.output.suffix.lower() not in (".yaml", ".yml"):
        raise UserError(f"{arguments.output}: a wording file is YAML. End its name in .yaml.")
    source = arguments.source / "eval/prompts.py" if arguments.source.is_dir() else arguments.source
    wording = official_wording(source, arguments.language)
    write_yaml(arguments.output, wording)
    overrides = f"prompt.wording={arguments.output} prompt.language={arguments.language}"
    print(f"{len(wording)} templates. Use them with {overrides}")
