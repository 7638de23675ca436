# One Slurm job for each cell or shard, as an array. Needs the extra `slurm`, and a workspace and store that the
# nodes share. Any key of Hydra's submitit launcher can stand here.
partition: null
timeout_min: 240
cpus_per_task: 4
mem_gb: 32
gres: gpu:1  # null for nodes without GPUs
array_parallelism: 16
