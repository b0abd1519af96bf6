#!/bin/bash
# A campaign as a Slurm job array, with a shard for each task. DIR is on a shared file system.
#   sbatch slurm.sh DIR check|fuzz [ARGUMENT]...
#   cltwin merge DIR
# A task that is requeued, or an array that is submitted again, goes on where it stopped.
#SBATCH --array=1-64
#SBATCH --cpus-per-task=4
#SBATCH --time=04:00:00
#SBATCH --requeue
set -euo pipefail
results=$1
shift

status=0
cltwin "$@" --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
    --jobs "${SLURM_CPUS_PER_TASK:-1}" --resume "$results" || status=$?

# A fault that was found (1), or a shard with nothing to compare (3), is no failure of the task.
((status == 0 || status == 1 || status == 3))
