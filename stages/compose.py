"""Checks params.yaml and conf/, and writes the exact experiment to outputs/resolved.yaml."""

from seethink import run_stage

if __name__ == "__main__":
    run_stage("compose")
