# Several jobs at once on this machine. Needs the extra `joblib`. Any key of Hydra's joblib launcher can stand here.
n_jobs: 2  # each job holds its own copy of a local model
