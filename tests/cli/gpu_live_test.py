"""ptool gpu -c on this kernel, which need have neither a GPU nor power counters."""
import signal
import subprocess
import time
from pathlib import Path

from ptool_test import PTOOL, Case


def without_notices(text):
    return "".join(line for line in text.splitlines(keepends=True) if not line.startswith("ptool: "))


class LiveGpu(Case):
    def start(self, *arguments):
        """Returns once the saved log has samples. The command ends when its input does."""
        process = self.enterContext(
            subprocess.Popen(
                [PTOOL, "gpu", "-s", "50", "-c", "exec cat", *arguments],
                cwd=self.folder,
                stdin=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
            )
        )
        log = self.folder / "gpu.log"
        while process.poll() is None and not (log.exists() and "\n0." in log.read_text()):
            time.sleep(0.02)
        return process

    def test_the_saved_log_gives_the_same_statistics(self):
        live = self.ptool("gpu", "-x,", "-s", "50", "-o", "new/folder", "-c", "echo out; sleep 0.2")
        self.assertEqual(live.stdout, "out\n")
        statistics = self.read("new/folder/statistics.csv")
        self.assertIn("CPU user", statistics)
        self.assertEqual(without_notices(live.stderr), statistics)
        again = self.ptool("gpu", "-x,", "-l", "new/folder/gpu.log")
        self.assertEqual((again.stdout, again.stderr), (statistics, "ptool: the report is in ./index.html\n"))

    def test_a_missing_gpu_is_said_and_is_not_zero(self):
        if any(path.name.startswith(("i915", "xe_")) for path in Path("/sys/bus/event_source/devices").glob("*")):
            self.skipTest("this machine has an Intel GPU")
        report = self.ptool("gpu", "-c", "sleep 0.1").stderr
        self.assertIn("no Intel GPU is measured", report)
        self.assertIn("The CPUs were", report)
        self.assertNotIn("engine", self.read("gpu.log"))

    def test_the_commands_status_is_passed_on(self):
        self.ptool("gpu", "-c", "exit 7", status=7)
        self.assertIn("# command: exit 7\n", self.read("gpu.log"))

    def test_a_command_that_cannot_start_leaves_an_earlier_log(self):
        self.write("gpu.log", "earlier")
        self.assert_fails(["gpu", "-x,", "-s", "60000", "-c", "./missing"], "could not start", status=127)
        self.assertEqual(self.read("gpu.log"), "earlier")
        self.assertEqual([path.name for path in self.folder.iterdir()], ["gpu.log"])

    def test_bad_options_are_found_before_the_command_runs(self):
        self.write("file", "")
        self.assert_fails(["gpu", "-o", "file/x", "-c", "touch ran"], "cannot create the folder file/x")
        self.assert_fails(["gpu", "-s", "5", "-c", "touch ran"], "at least 20 ms")
        self.assertFalse((self.folder / "ran").exists())

    def test_an_interrupt_ends_the_run_with_a_report(self):
        process = self.start()
        process.send_signal(signal.SIGTERM)
        self.assertEqual(process.wait(), 128 + signal.SIGTERM)
        self.assertIn("The CPUs were", process.stderr.read())
        self.assertTrue(self.read("gpu.log").endswith("# end\n"))

    def test_a_killed_run_leaves_a_readable_log(self):
        process = self.start()
        process.kill()
        process.wait()
        result = self.ptool("gpu", "-l", "gpu.log")
        self.assertIn("The CPUs were", result.stdout)
        self.assertIn("stops before the end of its run", result.stderr)
