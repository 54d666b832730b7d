#!/usr/bin/env bash
# Writes the page for an hour of 224 CPUs at level 3 and -I 1000, and prints its size and the time to open it.
# Usage: tests/bench/html.sh [PTOOL]     (default: build/ptool; needs Chromium, and `npm ci` in tests/page)
set -euo pipefail
export LC_ALL=C

here=$(dirname -- "$(readlink -f -- "$0")")
ptool=${1:-$here/../../build/ptool}

fail() {
  printf 'html.sh: %s\n' "$1" >&2
  exit 2
}
[[ -x $ptool ]] || fail "$ptool is not there; build it with scripts/run"
[[ -x /usr/bin/time ]] || fail "GNU time is not installed"
[[ -d $here/../page/node_modules ]] || fail "run 'npm ci' in tests/page"
CHROMIUM=${CHROMIUM:-$(command -v chromium)} || fail "Chromium is not installed"

folder=$(mktemp -d)
trap 'rm -rf -- "$folder"' EXIT
awk -v prefix="$folder/spr" -v intervals=13 -f "$here/spr_recording.awk"

# The hour is 5 GB of text, so it goes through a pipe: the same few intervals again and again, with new times.
python3 - "$folder/spr_perf.csv" <<'PYTHON' |
import itertools
import sys

rows = [line.partition(b";") for line in open(sys.argv[1], "rb") if b";" in line]
intervals = [[b""] + [row[2] for row in group] for _, group in itertools.groupby(rows, lambda row: row[0])]
for second, interval in zip(range(1, 3601), itertools.cycle(intervals)):
    sys.stdout.buffer.write((b"%16.9f;" % second).join(interval))
PYTHON
  /usr/bin/time -f 'ptool: %U s of user time, %M kB of memory' "$ptool" --import - --no-output \
    --force-cpuinfo "$folder/spr_cpuinfo" --force-topology "$folder/spr_topology" --html "$folder/hour.html"

cd "$here/../page"
node --input-type=module - "$CHROMIUM" "$folder/hour.html" <<'SCRIPT'
import { statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

const [executablePath, file] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath, args: ['--disable-background-networking'] });
const times = [];
let data;
for (let run = 0; run < 5; run++) {
  const page = await browser.newPage();
  page.on('pageerror', (error) => {
    throw error;
  });
  await page.goto(pathToFileURL(file).href);
  await page.waitForSelector('canvas', { state: 'attached' });
  const afterPaint = () =>
    new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now()))));
  times.push(await page.evaluate(afterPaint));
  data ??= JSON.parse(await page.textContent('#page-data'));
  await page.close();
}
await browser.close();
times.sort((a, b) => a - b);
console.log(`page:  ${(statSync(file).size / 1e6).toFixed(2)} MB, ${data.seconds.length} steps of ${data.intervalsPerStep} intervals`);
console.log(`open:  ${(times[2] / 1000).toFixed(2)} s until it is drawn, the median of ${times.length}`);
SCRIPT
