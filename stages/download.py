"""Fetches or reads the dataset, and writes one manifest of its items, labels and picture hashes."""

from seethink import run_stage

if __name__ == "__main__":
    run_stage("download")
