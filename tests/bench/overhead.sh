#!/usr/bin/env bash
# Compares ptool's own cost with perf stat's, on software events. It needs leave to count the whole system.
# Usage: tests/bench/overhead.sh [PTOOL]     (default: build/ptool)
set -euo pipefail
export LC_ALL=C

ptool=${1:-$(dirname -- "$(readlink -f -- "$0")")/../../build/ptool}
folder=$(mktemp -d)
trap 'rm -rf -- "$folder"' EXIT

# compare TITLE FIELDS PTOOL_COMMAND PERF_COMMAND [HYPERFINE_OPTION...]: FIELDS is an awk expression on hyperfine's CSV.
compare() {
  hyperfine --shell=none --style=none --export-csv "$folder/times" -n ptool -n perf "${@:5}" "$3" "$4" 2>/dev/null
  mawk -F, -v title="$1" "NR > 1 {time[NR] = $2}"' END {
    printf "%-28s ptool %6.1f ms   perf %6.1f ms   ratio %.2f\n", title, 1000 * time[2], 1000 * time[3], time[2] / time[3]
  }' "$folder/times"
}

# shellcheck disable=SC2016  # the fields are awk's
{
  compare "true, median elapsed" '$4' "'$ptool' true" "perf stat -e task-clock,cs,page-faults true" --warmup 10 --runs 200
  compare "-a -A -I 10, CPU in 5 s" '$5 + $6' "'$ptool' --sw -a -A -I 10 sleep 5" \
    "perf stat -e cpu-clock,cs,migrations,page-faults -a -A -I 10 sleep 5" --runs 3
}
