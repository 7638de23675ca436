"""Reads the replies and the labels, and writes the run folder outputs/current/."""

from seethink import run_stage

if __name__ == "__main__":
    run_stage("score")
