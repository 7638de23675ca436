"""Reads the manifest, and writes the evaluated items, their labels and the support items."""

from seethink import run_stage

if __name__ == "__main__":
    run_stage("select")
