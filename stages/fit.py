"""Reads the support items and their vectors, and writes the trained predictor."""

from seethink import run_stage

if __name__ == "__main__":
    run_stage("fit")
