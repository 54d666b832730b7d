"""ptool profile's tables and options, and recording a command on this machine's kernel."""
import csv
import io
import os
import subprocess
import unittest

from ptool_test import Case, needs

STACKS = "main;solve;dot 6.5\nmain;solve 1.25\nmain;read;=cmd(\x1b[2J) 2\nmain 0.25\n"

HOT_LOOP = r"""
#include <time.h>
volatile double sink;
__attribute__((noinline)) void hot(void) {
  for (int i = 0; i < 3000000; ++i) sink += i; /* line 5 */
}
__attribute__((noinline)) void cold(void) {
  for (int i = 0; i < 300000; ++i) sink += i;
}
int main(int argc, char** argv) {
  while (clock() < CLOCKS_PER_SEC / 2) hot(), cold();
  return argc - 1;
}
"""


def table(text):
    return list(csv.DictReader(io.StringIO(text)))


class Tables(Case):
    def profile(self, *options):
        return self.ptool("profile", self.write("new.folded", STACKS), *options).stdout

    def test_hot_spots_keep_fractions_and_add_up(self):
        rows = table(self.profile("-x,"))
        self.assertEqual(
            [(row["Name"], row["Exclusive"], row["Inclusive"]) for row in rows],
            [
                ("dot", "6.5", "6.5"),
                ("'=cmd(\\x1b[2J)", "2", "2"),
                ("solve", "1.25", "7.75"),
                ("main", "0.25", "10"),
                ("read", "0", "2"),
            ],
        )

    def test_text_has_shares_and_cannot_steer_a_terminal(self):
        text = self.profile("--top", "2")
        self.assertRegex(text, r"6\.50* +65\.0% .* 65\.0% +dot\n")
        self.assertIn("--top 5 shows all", text)
        self.assertNotIn("\x1b", text)

    def test_callers_callees_and_the_hot_path(self):
        def names(*options):
            self.assertIn("solve", self.profile(*options))
            return [row["Name"] for row in table(self.profile("-x,", *options))]

        self.assertEqual(names("--callers", "dot"), ["solve"])
        self.assertEqual(names("--callees", "mai"), ["solve", "read"])
        self.assertEqual(names("--hot-path"), ["main", "solve", "dot"])

    def test_a_diff_ranks_gains_and_losses(self):
        old = self.write("old.folded", "main;solve;dot 2.5\nmain;log 7\nmain 0.25\n")
        rows = table(self.profile("--diff", old, "-x,"))
        self.assertEqual([(row["Name"], row["In"]) for row in rows[:2]], [("log", "old"), ("dot", "both")])
        self.assertRegex(self.profile("--diff", old), r"7 +0 +-7 +-100\.0% .* gone +log\n")

    def test_wrong_usage_names_its_cause(self):
        path = self.write("new.folded", STACKS)
        self.assert_fails(["profile"], "one INPUT")
        self.assert_fails(["profile", path, "-e", "cycles"], "--metric")
        self.assert_fails(["profile", path, "--by", "file"], "function, loop or line")
        self.assert_fails(["profile", path, "--callers", "solvee"], "did you mean 'solve'")
        self.assert_fails(["profile", path, "--rank", "1"], "does not tell ranks apart")
        self.assert_fails(["profile", path, "--per-rank"], "does not tell ranks apart")
        self.assert_fails(["profile", path, "--per-thread"], "does not tell threads apart")
        self.assert_fails(["profile", path, "--derive", "x=1/"], "--derive")
        self.assert_fails(["profile", "."], "not an HPCToolkit database")
        self.assert_fails(["profile", path, "-o", path], "also reads")
        self.assertEqual(self.read("new.folded"), STACKS)


@needs("perf", "cc")
class Recording(Case):
    def setUp(self):
        super().setUp()
        trial = subprocess.run(["perf", "stat", "-e", "cpu-clock:u", "true"], capture_output=True)
        if trial.returncode != 0:
            raise unittest.SkipTest("perf may not count here")
        self.execute(["cc", "-g", "-O1", "-fno-omit-frame-pointer", "-o", "job", self.write("job.c", HOT_LOOP)])
        self.scratch = self.folder / "scratch"
        self.scratch.mkdir()

    def record(self, *arguments, **options):
        env = {"TMPDIR": str(self.scratch), "HOME": str(self.folder)}
        result = self.ptool("profile", "-e", "cpu-clock:u", *arguments, env=env, **options)
        self.assertEqual(os.listdir(self.scratch), [])
        return result

    def test_a_recorded_program_shows_its_hot_loop(self):
        self.record("-F", "500", "-x,", "-o", "spots.csv", "--perf-output", "kept.data", "--", "./job")
        rows = table(self.read("spots.csv"))
        total = sum(float(row["Exclusive"]) for row in rows)
        self.assertEqual(rows[0]["Name"], "hot")
        self.assertGreater(float(rows[0]["Exclusive"]), 0.7 * total)
        lines = table(self.ptool("profile", "kept.data", "--by", "line", "-x,").stdout)
        self.assertEqual(lines[0]["Name"], "job.c:5 in hot")
        self.assertEqual(sum(float(row["Exclusive"]) for row in lines), total)

    def test_a_failing_command_passes_its_status_on(self):
        result = self.record("--", "./job", "one", "two", "three", status=3)
        self.assertRegex(result.stderr, r"% +hot\b")
        self.assertEqual(result.stdout, "")
        self.assertIn("cannot run 'no-such-program'", self.record("--", "no-such-program", status=127).stderr)

    def test_perfs_own_failure_does_not_show_old_samples(self):
        self.write("kept.data", STACKS)
        result = self.record("-e", "no-such-event", "--perf-output", "kept.data", "--", "./job", status=2)
        self.assertIn("perf record failed", result.stderr)
        self.assertEqual(self.read("kept.data"), STACKS)
