#!/usr/bin/env bash
# Starts a private one-node Slurm on 127.0.0.1, and checks that a sweep, a sharded run, and a run that is
# cancelled and submitted again give the same files as serial runs, and that a job stops the server that it starts.
# It uses real models and takes a few minutes.
# Needs root, seethink with the extra `slurm` on PATH, and Debian's slurmctld, slurmd, slurm-client and munge.
set -euo pipefail

for program in seethink munged slurmctld slurmd sbatch; do
  command -v "$program" >/dev/null || { echo "error: $program is not on PATH; see the top of $0" >&2; exit 1; }
done

support=$(cd "$(dirname "$0")/../tests/support" && pwd)
trial=$(mktemp -d)
chmod 755 "$trial"
daemons=()
finish() {
  scancel --user "$(id -un)" 2>/dev/null || true
  [ ${#daemons[@]} -eq 0 ] || kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$trial"
}
export SLURM_CONF=$trial/slurm.conf
trap finish EXIT

wait_for() {
  for _ in $(seq 1500); do
    "$@" >/dev/null 2>&1 && return
    sleep 0.2
  done
  echo "error: gave up waiting for: $*" >&2
  tail -n 20 "$trial"/*.log >&2
  exit 1
}

node=$(hostname -s)
mkdir "$trial/state" "$trial/spool"
cat >"$SLURM_CONF" <<CONF
ClusterName=trial
SlurmctldHost=$node(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
AuthType=auth/munge
AuthInfo=socket=$trial/munge.socket
StateSaveLocation=$trial/state
SlurmdSpoolDir=$trial/spool
SlurmctldPidFile=$trial/slurmctld.pid
SlurmdPidFile=$trial/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
KillWait=1
NodeName=$node NodeAddr=127.0.0.1 CPUs=2 RealMemory=16000
PartitionName=trial Nodes=$node Default=YES State=UP
CONF

(umask 077 && head -c 128 /dev/urandom >"$trial/munge.key")
munged --foreground --force --key-file "$trial/munge.key" --socket "$trial/munge.socket" \
  --pid-file "$trial/munge.pid" --seed-file "$trial/munge.seed" >"$trial/munged.log" 2>&1 &
daemons+=($!)
wait_for test -S "$trial/munge.socket"
slurmctld -D >"$trial/slurmctld.log" 2>&1 &
daemons+=($!)
slurmd -D -N "$node" >"$trial/slurmd.log" 2>&1 &
daemons+=($!)
node_is_idle() { sinfo --noheader --format %T | grep -qx idle; }
wait_for node_is_idle

export OMP_NUM_THREADS=1
unset SEETHINK_STORE
experiment=(dataset=sample_exam captioner=file reasoner.max_new_tokens=6 runtime.batch_size=1)
slurm=(hydra/launcher=submitit_slurm hydra.launcher.gres=null hydra.launcher.cpus_per_task=1 hydra.launcher.mem_gb=4)
fresh_workspace() { seethink init "$trial/$1" >/dev/null && cd "$trial/$1"; }
equals_serial() {
  for run in outputs/runs/*/; do
    diff --recursive --exclude usage.json "$run" "$trial/serial/$run"
  done
  echo "ok: $1 equals the serial run"
}
stored_replies() { cat .seethink/replies/*/*.log 2>/dev/null | wc -l; }

fresh_workspace serial
seethink run -m "${experiment[@]}" reasoner=smollm2_135m,flan_t5_small

fresh_workspace sweep
seethink run -m "${experiment[@]}" reasoner=smollm2_135m,flan_t5_small "${slurm[@]}"
equals_serial "the sweep"

fresh_workspace shards
seethink run "${experiment[@]}" reasoner=smollm2_135m runtime.shards=2 "${slurm[@]}"
equals_serial "the sharded run"
calls=$(stored_replies)

fresh_workspace cancelled
seethink run "${experiment[@]}" reasoner=smollm2_135m "${slurm[@]}" &
submitter=$!
has_begun() { [ "$(stored_replies)" -ge 2 ]; }
wait_for has_begun
scancel --user "$(id -un)"
queue_is_empty() { [ -z "$(squeue --noheader)" ]; }
wait_for queue_is_empty
# This Slurm keeps no accounts, and without them the submitter never hears of the cancellation.
kill "$submitter" 2>/dev/null || true
wait "$submitter" || true
kept=$(stored_replies)
[ "$kept" -lt "$calls" ] || { echo "error: the job finished before it was cancelled" >&2; exit 1; }
seethink run "${experiment[@]}" reasoner=smollm2_135m "${slurm[@]}"
[ "$(stored_replies)" -eq "$calls" ] || { echo "error: a call was made twice" >&2; exit 1; }
equals_serial "the run that was cancelled after $kept of $calls calls and submitted again"

fresh_workspace served
export PYTHONPATH=$support${PYTHONPATH:+:$PYTHONPATH} TOY_STARTS=$trial/starts
mkdir -p conf/model
for side in 1 2; do
  echo "Solution: $side" >"$side.txt"
  echo "{backend: openai, roles: [reasoner], model: toy, serve: [python, -m, toy_server, '{port}', $side.txt]}" \
    >"conf/model/toy_$side.yaml"
done
seethink run -m modality=text reasoner=toy_1,toy_2 "${slurm[@]}"
[ "$(wc -l <"$TOY_STARTS")" -eq 2 ] || { echo "error: each server should start once" >&2; exit 1; }
for process in $(cut -d ' ' -f 2- "$TOY_STARTS"); do
  ! ps -o stat= -p "$process" | grep -qv Z || { echo "error: a server outlived its job" >&2; exit 1; }
done
echo "ok: each job started its server, and stopped it with its child"
