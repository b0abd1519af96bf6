#!/bin/bash
# A campaign under GNU parallel, in SHARDS pieces. Run it again to finish one that was interrupted.
#   parallel.sh DIR SHARDS check|fuzz [ARGUMENT]...
# parallel takes its own options from $PARALLEL: "--jobs 8", or "--sshloginfile hosts --workdir ."
# for machines that share DIR.
set -euo pipefail
results=$1 shards=$2
shift 2

# A fault that was found (1), or a shard with nothing to compare (3), is no failure of the shard.
mkdir -p "$results"
seq "$shards" | parallel --joblog "$results/shards.log" --quote \
    cltwin "$@" --shard "{}/$shards" --resume "$results" >/dev/null || true
finished=$(awk 'NR > 1 && $8 == 0 && ($7 == 0 || $7 == 1 || $7 == 3)' "$results/shards.log" | wc -l)

status=0
cltwin merge "$results" --html "$results/report.html" || status=$?
if ((finished != shards)); then
    echo "only $finished of $shards shards ran to a clean end: see $results/shards.log" >&2
    exit 2
fi
exit $status
