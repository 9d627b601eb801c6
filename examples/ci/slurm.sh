#!/usr/bin/env bash
# Runs `floatproof check` as a Slurm job array, waits, and merges the shards into FOLDER/report.json.
#
#   slurm.sh SHARDS FOLDER CHECK-ARGUMENTS...
#   SBATCH_PARTITION=short CPUS=8 slurm.sh 64 results -p build --time 1800
#
# The sources, FOLDER and floatproof must be on a file system that all nodes share. The exit status
# is that of `floatproof merge`, which refuses to go on if a shard is missing.
set -euo pipefail

if [ $# -lt 2 ] || ! [[ $1 =~ ^[1-9][0-9]*$ ]]; then
    echo "usage: $0 SHARDS FOLDER CHECK-ARGUMENTS..." >&2
    exit 2
fi
shards=$1 folder=$2
shift 2
floatproof=${FLOATPROOF:-floatproof}
mkdir -p "$folder"
rm -f "$folder"/shard-*.json

# A job that is about to run out of time gets SIGTERM, and still writes a true, partial report.
cat >"$folder/job.sh" <<'JOB'
#!/bin/sh
floatproof=$1 shards=$2 folder=$3
shift 3
exec "$floatproof" check --shard "$SLURM_ARRAY_TASK_ID/$shards" --jobs "$SLURM_CPUS_PER_TASK" \
    --output "$folder/shard-$SLURM_ARRAY_TASK_ID.json" "$@"
JOB

# A shard with findings exits with status 1, so the status of sbatch says little.
sbatch --wait --job-name floatproof --array "1-$shards" --cpus-per-task "${CPUS:-1}" \
    --output "$folder/shard-%a.log" "$folder/job.sh" "$floatproof" "$shards" "$folder" "$@" || true

exec "$floatproof" merge "$folder"/shard-*.json --output "$folder/report.json"
