"""Reads the selected items, and writes one caption for each of their pictures."""

from seethink import run_stage

if __name__ == "__main__":
    run_stage("caption")
