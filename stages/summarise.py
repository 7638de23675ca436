"""Reads the captions, and writes one short summary for each picture."""

from seethink import run_stage

if __name__ == "__main__":
    run_stage("summarise")
