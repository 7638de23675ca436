"""Reads the run folder outputs/current/, and writes outputs/report.html."""

from seethink import run_stage

if __name__ == "__main__":
    run_stage("report")
