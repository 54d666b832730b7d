#!/usr/bin/env bash
# Times the import of a generated 224-CPU level-3 recording against mawk summing one of its columns.
# Usage: tests/bench/import.sh [PTOOL]     (default: build/ptool)
set -euo pipefail
export LC_ALL=C

here=$(dirname -- "$(readlink -f -- "$0")")
ptool=${1:-$here/../../build/ptool}
runs=11

fail() {
  printf 'import.sh: %s\n' "$1" >&2
  exit 2
}
[[ -x $ptool ]] || fail "$ptool is not there; build it with scripts/run"
command -v mawk >/dev/null || fail "mawk is not installed"
[[ -x /usr/bin/time ]] || fail "GNU time is not installed"

folder=$(mktemp -d)
trap 'rm -rf -- "$folder"' EXIT
(cd "$folder" && mawk -v prefix=spr -f "$here/spr_recording.awk")
recording=$folder/spr_perf.csv

# Appends a command's elapsed, user and system time to a file.
time_into() {
  local file=$1 TIMEFORMAT='%3R %3U %3S'
  shift
  { time "$@" >"$folder/output" 2>&1; } 2>>"$file" || fail "$1 failed: $(cat "$folder/output")"
}
middle() { sort -n | sed -n "$(((runs + 1) / 2))p"; }
median() { mawk '{print $1}' "$1" | middle; }
median_cpu() { mawk '{print $2 + $3}' "$1" | middle; }

for ((run = 0; run < runs; run++)); do
  # shellcheck disable=SC2016  # $3 is awk's
  time_into "$folder/mawk" mawk -F';' '{s+=$3} END {print s}' "$recording"
  time_into "$folder/global" "$ptool" --import "$recording" --summary --global
  time_into "$folder/per-core" "$ptool" --import "$recording" --summary --per-core -x,
done

# Ten times the length: each copy's intervals follow the one before.
longer() {
  mawk -F';' -v OFS=';' 'FNR == 1 {offset = last} /^ *[0-9]/ {last = $1 + offset; $1 = sprintf("%.9f", last); print}' \
    "$recording"{,,,,,,,,,}
}
longer >"$folder/long_perf.csv"
cp "$folder/spr_cpuinfo" "$folder/long_cpuinfo"
for ((run = 0; run < runs; run++)); do time_into "$folder/long" "$ptool" --import "$folder/long_perf.csv" --summary; done
peak_kb() { /usr/bin/time -f %M "$ptool" --import "$1" --summary -o /dev/null 2>&1; }

mawk -v bytes="$(wc -c <"$recording")" -v runs="$runs" -v mawk="$(median "$folder/mawk")" \
  -v global="$(median "$folder/global")" -v cores="$(median "$folder/per-core")" -v long="$(median "$folder/long")" \
  -v cpu="$(median_cpu "$folder/global")" -v mawk_cpu="$(median_cpu "$folder/mawk")" \
  -v memory="$(peak_kb "$recording")" -v long_memory="$(peak_kb "$folder/long_perf.csv")" 'BEGIN {
    printf "%.1f MB, median elapsed time of %d runs\n", bytes / 1e6, runs
    printf "mawk              %.3f s\n", mawk
    printf "ptool --global    %.3f s, %.1f times as fast as mawk, in %.1f MB\n", global, mawk / global, memory / 1000
    printf "  its CPU time    %.3f s, %.1f times less than that of mawk\n", cpu, mawk_cpu / cpu
    printf "ptool --per-core  %.3f s, %.2f of the time of mawk\n", cores, cores / mawk
    printf "ten times as long %.3f s, %.1f times the time, in %.1f MB\n", long, long / global, long_memory / 1000
  }'
