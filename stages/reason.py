"""Reads the prompts, and writes the reasoner's raw replies."""

from seethink import run_stage

if __name__ == "__main__":
    run_stage("reason")
