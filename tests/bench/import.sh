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

folder=$(mktemp -d)
trap 'rm -rf -- "$folder"' EXIT
(cd "$folder" && mawk -v prefix=spr -f "$here/spr_recording.awk")
recording=$folder/spr_perf.csv

# Appends a command's user and system time to a file. Unlike elapsed time, other work on the machine hardly changes it.
time_into() {
  local file=$1 TIMEFORMAT='%3U %3S'
  shift
  { time "$@" >"$folder/output" 2>&1; } 2>>"$file" || fail "$1 failed: $(cat "$folder/output")"
}
median() { mawk '{print $1 + $2}' "$1" | sort -n | sed -n "$(((runs + 1) / 2))p"; }

for ((run = 0; run < runs; run++)); do
  # shellcheck disable=SC2016  # $3 is awk's
  time_into "$folder/mawk" mawk -F';' '{s+=$3} END {print s}' "$recording"
  time_into "$folder/ptool" "$ptool" --import "$recording" --summary --global
done

mawk -v bytes="$(wc -c <"$recording")" -v runs="$runs" -v mawk="$(median "$folder/mawk")" \
  -v ptool="$(median "$folder/ptool")" 'BEGIN {
    printf "%.1f MB, median CPU time of %d runs\n", bytes / 1e6, runs
    printf "mawk   %.3f s\nptool  %.3f s\n", mawk, ptool
    printf "ptool is %.1f times as fast as mawk\n", mawk / ptool
  }'
