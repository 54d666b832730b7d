"""The library's counters, through tests/library/probe, on simulated machines and on Debian's arm64 kernel in QEMU."""
import os
import re
import subprocess
import unittest
from collections import namedtuple
from pathlib import Path

from ptool_test import REFERENCE, needs_reference, simulator

ARM_BINARY = os.environ.get("PTOOL_AARCH64")
MILLION = 1_000_000

Reading = namedtuple("Reading", "scaled raw enabled running")


def probe_beside(binary):
    return Path(binary).with_name("counter_probe")


def parse(text):
    """By name, a number or a Reading; or the text of an "error"."""
    if text.startswith("error: "):
        return {"error": text}
    lines = {name: list(map(int, numbers)) for name, *numbers in map(str.split, text.splitlines())}
    return {name: numbers[0] if len(numbers) == 1 else Reading(*numbers) for name, numbers in lines.items()}


@needs_reference
class Simulated(unittest.TestCase):
    def probe(self, machine, step, *options):
        command = simulator("run", machine, *options, "--", probe_beside(os.environ["PTOOL"]), "page", *step.split())
        return parse(subprocess.run(command, capture_output=True, text=True).stdout)

    def test_falls_back_on_system_calls_without_a_user_page(self):
        result = self.probe("spr", "sleeps cycles instructions")
        self.assertEqual(result["user_page"], 0)
        self.assertGreater(result["instructions"].raw, 0)
        self.assertEqual(result["cycles"].running, result["cycles"].enabled)

    def test_core_types_add_up(self):
        both = self.probe("adl", "sleeps cycles cpu_core/cycles/ cpu_atom/cycles/")
        self.assertEqual(both["cycles"].raw, both["cpu_core/cycles/"].raw + both["cpu_atom/cycles/"].raw)
        for name in "cycles", "cpu_core/cycles/", "cpu_atom/cycles/":
            self.assertAlmostEqual(both[name].scaled / both[name].raw, 1, delta=0.05)

    def test_a_group_that_never_runs_is_an_error(self):
        group = "empty rc0 rc1 rc2 rc3 rc4 rc8"
        self.assertNotIn("error", self.probe("zen4", group))
        self.assertIn("nmi_watchdog=0", self.probe("zen4", group, "--watchdog")["error"])


BOTH_WAYS = {
    "empty": "empty instructions",
    "loop": "loop instructions cycles",
    "sleeps": "sleeps instructions",
    "competing": "competing instructions cycles",
    "other_thread": "other_thread instructions",
}
STEPS = {f"{way}_{name}": f"{way} {step}" for way in ("page", "syscall") for name, step in BOTH_WAYS.items()} | {
    "forked": "page forked instructions",
    "mixed": "page loop task-clock instructions",
    "too_many": "page empty" + " instructions" * 7,
    "available": "page available",
}


@needs_reference
@unittest.skipUnless(ARM_BINARY, "PTOOL_AARCH64 is not set")
class RealKernel(unittest.TestCase):
    """The emulator counts both CPUs' instructions on each, so the probe keeps to one."""

    @classmethod
    def setUpClass(cls):
        def step(name, arguments):
            return f"echo @@ {name}; taskset 1 counter_probe {arguments}\n"

        script = step("no_access", "page loop instructions") + "echo 1 >/proc/sys/kernel/perf_user_access\n"
        script += "".join(step(*each) for each in STEPS.items())
        guest = subprocess.run(
            [REFERENCE / "realpmu", script, probe_beside(ARM_BINARY)], capture_output=True, text=True
        )
        found = re.findall(r"^@@ (\w+)\n(.*?)(?=^@@ |\Z)", guest.stdout, re.M | re.S)
        if len(found) != len(STEPS) + 1:
            raise AssertionError(f"the guest stopped after {len(found)} steps\n{guest.stdout}\n{guest.stderr}")
        cls.results = {name: parse(text) for name, text in found}

    def assert_instructions(self, step, expected, delta):
        for way in "page", "syscall":
            with self.subTest(way):
                result = self.results[f"{way}_{step}"]
                self.assertEqual(result["user_page"], way == "page")
                self.assertAlmostEqual(result["instructions"].scaled, expected, delta=delta)

    def test_an_empty_region_counts_at_most_100_instructions(self):
        result = self.results["page_empty"]
        self.assertEqual(result["user_page"], 1)
        self.assertIn(result["instructions"].raw, range(1, 101))
        self.assertAlmostEqual(result["calibrated"], result["instructions"].raw, delta=5)

    def test_a_loop_of_known_length(self):
        self.assert_instructions("loop", 2 * MILLION, 2000)
        result = self.results["page_loop"]
        self.assertAlmostEqual(result["cycles"].raw / result["instructions"].raw, 2, delta=0.001)

    def test_the_page_tells_the_same_time_as_the_kernel(self):
        page, kernel = (self.results[f"{way}_loop"]["cycles"] for way in ("page", "syscall"))
        self.assertEqual(page.running, page.enabled)
        self.assertAlmostEqual(page.enabled / kernel.enabled, 1, delta=0.1)

    def test_across_context_switches(self):
        self.assert_instructions("sleeps", 2 * MILLION, 20_000)

    def test_competing_groups_are_scaled(self):
        self.assert_instructions("competing", 100 * MILLION, 3 * MILLION)
        self.assertLess(self.results["page_competing"]["instructions"].raw, 70 * MILLION)

    def test_another_thread_gets_the_owners_count(self):
        self.assert_instructions("other_thread", MILLION, 50_000)

    def test_a_forks_child_neither_crashes_nor_disturbs(self):
        self.assertEqual(self.results["forked"]["child"], 0)
        self.assertAlmostEqual(self.results["forked"]["instructions"].scaled, MILLION, delta=20_000)

    def test_system_calls_serve_where_the_page_does_not(self):
        for step in "no_access", "mixed":
            self.assertEqual(self.results[step]["user_page"], 0)
            self.assertAlmostEqual(self.results[step]["instructions"].scaled, 2 * MILLION, delta=2000)
        self.assertGreater(self.results["mixed"]["task-clock"].raw, 0)

    def test_only_what_counts_is_offered(self):
        self.assertIn("do not fit", self.results["too_many"]["error"])
        self.assertLessEqual({"cycles", "instructions", "page-faults"}, set(self.results["available"]))
        self.assertNotIn("branch-misses", self.results["available"])
