"""Drilling down, sampling, and toplev's options that need a PMU."""

import os

from ptool_test import PTOOL, needs, needs_reference, rows_of, values_of
from simulated import SimulatedCase


def bottlenecks(text):
    return [row["Area"] for row in rows_of(text) if row["Bottleneck"]]


@needs_reference
class FindingTheCause(SimulatedCase):
    def measure(self, machine, *arguments):
        self.notices = self.simulate(f"{machine} --log log", PTOOL, "-x,", "-o", "out.csv", *arguments).stderr
        self.groups = self.assert_clean_log()
        return self.read("out.csv")

    def test_reruns_reach_the_bottleneck_of_a_full_run_with_fewer_groups(self):
        full = bottlenecks(self.measure("icx", "-l6", "sleep", "1"))
        all_groups = self.groups
        text = self.measure("icx", "--drilldown", "-v", "sleep", "0.3")
        self.assertEqual(bottlenecks(text), full)
        self.assertGreaterEqual(full[0].count("."), 3)
        self.assertLess(self.groups, all_groups / 3)
        self.assertNotIn("Fetch_Latency", text)
        self.assert_true_values("icx", text, cpus=(0,), at_least=12)

    def test_a_live_run_descends(self):
        found = bottlenecks(self.measure("spr", "--drilldown", "-a", "-I", "400", "sleep", "1.5"))
        self.assertEqual(found[0], "Backend_Bound.Memory_Bound")
        self.assertTrue(found[2].startswith("Backend_Bound.Memory_Bound.L3_Miss_Bound."), found)

    def test_run_sample_runs_perf_record(self):
        self.write(
            "samples", "app 7 1.5: 100 MEM_LOAD_RETIRED_L3_MISS:\n\t4005d0 chase (/app)\n\t4006e0 main (/app)\n\n"
        )
        os.chmod(self.write("perf", '#!/bin/sh\necho "$@" >arguments\ncp samples my.data\n'), 0o755)
        result = self.simulate(
            "spr", PTOOL, "-l3", "--run-sample", "--sample-basename", "my.data", "sleep", "0.3", env={"PERF": "./perf"}
        )
        self.assertRegex(
            self.read("arguments"), r"^record -g -e cpu/.*name=MEM_LOAD_RETIRED_L3_MISS/P -o my.data -- sleep 0.3\n"
        )
        self.assertRegex(result.stderr, r"(?s)MEM_LOAD_RETIRED_L3_MISS: 100 in all.* 100 +100.0% .* chase")

    def test_a_gate_judges_each_core_type_that_has_the_node(self):
        result = self.simulate("adl", PTOOL, "-a", "--fail-if", "Memory_Bound > 5", "sleep", "0.1", status=1)
        self.assertIn("holds in core", result.stderr)
        self.simulate("spr --paranoid 3", PTOOL, "--fail-if", "CPI > 1", "true", status=3)

    def test_a_delay_is_left_out(self):
        found = values_of(self.measure("spr", "-D", "300", "sleep", "1.3"))["all"]
        self.assertAlmostEqual(found["Cycles"] / found["Elapsed"], 3e9, delta=0.4e9)

    def test_toplevs_options(self):
        self.assertEqual(set(values_of(self.measure("adl", "--cputype", "atom", "-a", "true"))), {"all", "atom"})
        text = self.measure("skx", "--core", "S1", "-l1", "--host", "sleep", "0.3")
        self.assert_true_values("skx", text, cpus=(2, 3, 6, 7))
        text = self.measure("skl", "--thread", "-a", "-l1", "sleep", "0.3")
        self.assertEqual({row["Status"] for row in rows_of(text) if row["Unit"].startswith("%")}, {"estimate"})
        text = self.measure("clx", "--pinned", "-l3", "sleep", "0.3")
        self.assertEqual({row["Multiplex"] for row in rows_of(text) if row["Name"] == "Retiring"}, {"100.00"})

    @needs("perf")
    def test_the_printed_perf_command_gives_a_recording(self):
        command = self.simulate("spr", PTOOL, "--print", "-l2", "-a", "--no-uncore", "sleep", "0.2").stdout
        self.write("run.csv", self.simulate("spr", "sh", "-c", command).stderr)
        self.assert_true_values(
            "spr", self.ptool("--import", "run.csv", "--force-cpu", "spr", "-v", "-x,").stdout, at_least=12
        )

    @needs("perf")
    def test_script_record(self):
        self.write(
            "script", self.ptool("--force-cpu", "spr", "--gen-script", "--script-record", "-l2", "-I", "200").stdout
        )
        self.simulate("spr", "sh", "script", "sleep", "0.5")
        options = ["--script-record", "-v", "-x,", "--summary", "--import"]
        self.assert_true_values("spr", self.ptool(*options, "toplev_perf.csv").stdout, at_least=12)
        self.assert_true_values("spr", self.simulate("spr", PTOOL, *options, "toplev_perf.data").stdout, at_least=12)
        for _ in range(10):  # how much of perf's text has come when its format is detected differs from run to run
            elsewhere = self.ptool(*options, "toplev_perf.data", status=None)
            if elsewhere.returncode == 0:
                self.assert_true_values("spr", elsewhere.stdout, at_least=12)
            else:
                self.assertIn("on this smaller machine", elsewhere.stderr)
