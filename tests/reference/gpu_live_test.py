"""ptool gpu -c on simulated machines."""
import csv

from ptool_test import PTOOL, Case, needs_reference

CPU_SERIES = {"CPU user", "CPU system", "Busiest CPU"}


@needs_reference
class LiveGpu(Case):
    def measure(self, machine):
        """The notices, and the mean of each series in the saved log but the CPU's."""
        notices = self.simulate(machine, PTOOL, "gpu", "-c", "sleep 0.6").stderr
        lines = [line for line in self.read("gpu.log").splitlines() if not line.startswith("#")]
        samples = list(csv.DictReader(lines))[2:]
        self.assertLessEqual(CPU_SERIES, set(samples[0]))
        seconds = sum(float(row["Length"]) for row in samples)
        names = set(samples[0]) - CPU_SERIES - {"Length"}
        return notices, {n: sum(float(row[n]) * float(row["Length"]) for row in samples) / seconds for n in names}

    def assert_means(self, means, expected):
        self.assertEqual(set(means), set(expected))
        for name, value in expected.items():
            self.assertAlmostEqual(means[name], value, delta=value / 200, msg=name)

    def test_the_values_are_the_simulated_ones(self):
        engines = {"Render/3D/0": 62, "Blitter/0": 5, "Video/0": 30, "VideoEnhance/0": 0}
        power = {"Package power": 120, "Cores power": 80, "DRAM power": 15, "GPU power": 9}
        self.assert_means(self.measure("adl")[1], engines | power | {"Actual frequency": 1200, "RC6": 20})

    def test_a_server_has_no_gpu_and_its_packages_add_up(self):
        notices, means = self.measure("spr")
        self.assertIn("no Intel GPU is measured", notices)
        self.assert_means(means, {"Package power": 240, "Cores power": 160, "DRAM power": 30})

    def test_without_permission_only_the_cpu_is_reported(self):
        notices, means = self.measure("adl --paranoid 1")
        self.assertRegex(notices, r"the GPU \(i915\) is not measured: .*perf_event_paranoid=0")
        self.assertIn("power is not measured", notices)
        self.assertEqual(means, {})
