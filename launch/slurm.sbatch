#!/bin/bash
# A template for one training run over the GPUs of several Slurm nodes. Untried on a real cluster.
#
#   sbatch launch/slurm.sbatch --train FILE --dev FILE --workdir DIR [--config FILE]
#
# Submit it from the checkout, in an environment that has xccg[cuda]. Every node must see the data
# and the work directory. JAX gives each task one GPU, so keep the tasks and GPUs of a node equal.

#SBATCH --job-name=xccg
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=4
#SBATCH --time=04:00:00
# The tasks get SIGTERM two minutes before the limit, and save. A requeued job resumes.
#SBATCH --signal=TERM@120
#SBATCH --requeue
#SBATCH --open-mode=append

set -euo pipefail
# Pre-emption sends SIGTERM to this shell too, which must outlive the tasks while they save.
trap : TERM
status=0
srun env XCCG_CLUSTER=slurm python launch/train.py "$@" || status=$?
if ((status == 143)); then
  # scancel sends SIGTERM too. Slurm then counts the job as finished, and Incomplete leaves it alone.
  scontrol requeue Incomplete "$SLURM_JOB_ID" || true
fi
exit "$status"
