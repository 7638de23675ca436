"""Reads the items and the texts of their pictures, and writes what the reasoner is asked."""

from seethink import run_stage

if __name__ == "__main__":
    run_stage("prompt")
