#!/usr/bin/env bash
# Times the folding of 200 MB of generated `perf script` text against mawk counting one of its columns.
# Usage: tests/bench/fold.sh [PTOOL]     (default: build/ptool)
set -euo pipefail
export LC_ALL=C

here=$(dirname -- "$(readlink -f -- "$0")")
ptool=${1:-$here/../../build/ptool}
runs=5

fail() {
  printf 'fold.sh: %s\n' "$1" >&2
  exit 2
}
[[ -x $ptool ]] || fail "$ptool is not there; build it with scripts/run"
command -v mawk >/dev/null || fail "mawk is not installed"
[[ -x /usr/bin/time ]] || fail "GNU time is not installed"

folder=$(mktemp -d)
trap 'rm -rf -- "$folder"' EXIT
text=$folder/perf.txt
mawk -v megabytes=200 -f "$here/perf_script.awk" >"$text"

# Appends a command's elapsed, user and system time and its peak memory to a file, and keeps its output beside that.
time_into() {
  local file=$folder/$1
  shift
  /usr/bin/time -a -o "$file" -f '%e %U %S %M' "$@" >"$file.out" || fail "$1 failed"
}
# Of an awk expression of those columns.
median() { mawk "{print $2}" "$folder/$1" | sort -n | mawk '{value[NR] = $1} END {print value[int((NR + 1) / 2)]}'; }
total() { mawk "$1 {sum += \$$2} END {printf \"%.0f\", sum * $3}" "$4"; }

for ((run = 0; run < runs; run++)); do
  # shellcheck disable=SC2016  # $2 is awk's
  time_into mawk mawk '{n[$2]++}' "$text"
  time_into ptool "$ptool" profile --folded "$text"
done
cat "$text"{,,,,,,,,,} | time_into long "$ptool" profile --folded -

[[ $(total '' NF 1 "$folder/ptool.out") == "$(total /^worker/ 6 1 "$text")" ]] || fail "the total is wrong"
[[ $(total '' NF 1 "$folder/long.out") == "$(total /^worker/ 6 10 "$text")" ]] || fail "the long total is wrong"

echo "$(($(wc -c <"$text") / 1000000)) MB, $(wc -l <"$folder/ptool.out") distinct stacks, median of $runs runs"
for name in mawk ptool long; do
  # shellcheck disable=SC2016  # awk's columns
  printf '%-6s %6.2f s elapsed %6.2f s of CPU %6.1f MB\n' "$name" "$(median "$name" '$1')" \
    "$(median "$name" '$2 + $3')" "$(median "$name" '$4 / 1000')"
done
echo "(long: ptool on ten times the text, from a pipe, once)"
