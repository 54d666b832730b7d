"""The Python module and the C interface, on simulated machines."""
import json
import sys
from pathlib import Path

from ptool_test import PTOOL, Case, needs_reference
from python_module import MODULE_FOLDER, needs_module
from simulated import TOLERANCE, truth_of

LEVEL_1 = ["Frontend_Bound", "Bad_Speculation", "Backend_Bound", "Retiring"]

PERFLIB_PROGRAM = """
import json, time
import ptool as perflib
counts = {}
for name in perflib.get_available_counters():
    counter = perflib.PerfCounter(counter_name=name)
    counter.start()
    time.sleep(0.01)
    counter.stop()
    counts[name] = counter.getval()
print(json.dumps(counts))
"""

TOPDOWN_PROGRAM = """
import json, time, ptool
with ptool.TopDown() as topdown:
    time.sleep(0.2)
with ptool.CounterGroup(["LIBPERF_COUNT_HW_CPU_CYCLES", "instructions"]) as group:
    time.sleep(0.05)
cycles, instructions = group.values().values()
metrics = {metric.name: metric.value for metric in topdown.read()}
print(json.dumps([metrics, topdown.value("CPI"), cycles / instructions]))
"""


@needs_reference
@needs_module
class Bindings(Case):
    def python(self, machine, program, **options):
        return self.simulate(machine, sys.executable, "-c", program, env={"PYTHONPATH": MODULE_FOLDER}, **options)

    def assert_true_level_1(self, machine, metrics):
        """The simulator counts a process as it does CPU 0."""
        truth = truth_of(machine, (0,), ())
        for name in LEVEL_1:
            self.assertAlmostEqual(float(metrics[name]), truth[name.lower()], delta=TOLERANCE, msg=name)

    def test_perflibs_names_count(self):
        counts = json.loads(self.python("skl", PERFLIB_PROGRAM).stdout)
        self.assertEqual(len(counts), 30, counts)
        for name in "CPU_CYCLES", "INSTRUCTIONS", "BRANCH_MISSES", "CACHE_L1D_LOADS":
            self.assertGreater(counts["LIBPERF_COUNT_HW_" + name], 0, name)

    def test_topdown_and_a_groups_cpi_are_true(self):
        for machine in "icx", "spr", "zen4", "v2":
            with self.subTest(machine):
                metrics, cpi, cpi_of_group = json.loads(self.python(machine, TOPDOWN_PROGRAM).stdout)
                self.assert_true_level_1(machine, metrics)
                # Only Intel's formulas have a CPI, so elsewhere the three ways must agree.
                true_cpi = truth_of(machine, (0,), ()).get("info_thread_cpi", cpi_of_group)
                for each in metrics["CPI"], cpi, cpi_of_group:
                    self.assertAlmostEqual(each, true_cpi, delta=0.005)

    def test_a_user_who_may_not_count_is_told_why(self):
        for call in "PerfCounter('cycles', privilege='all')", "TopDown(privilege='kernel')":
            error = self.python("skl --paranoid 2", f"import ptool; ptool.{call}", status=1).stderr
            self.assertRegex(error, "ptool.NotPermittedError: .*perf_event_paranoid")

    def test_topdown_from_c_is_true(self):
        result = self.simulate("spr", Path(PTOOL).parent / "tests" / "c_interface_test", "--only-topdown")
        self.assert_true_level_1("spr", dict(line.split() for line in result.stdout.splitlines()))
