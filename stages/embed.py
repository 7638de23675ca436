"""Reads the captions and the pictures, and writes their vectors for a predictor."""

from seethink import run_stage

if __name__ == "__main__":
    run_stage("embed")
