"""Reads the selected items, and writes the text that stands in each of their pictures."""

from seethink import run_stage

if __name__ == "__main__":
    run_stage("ocr")
