# The Slurm launcher's own way of running jobs, on this machine: all at once, each in a process.
timeout_min: 240
