"""ptool cpi on simulated machines."""
import csv
import io
import re

from ptool_test import PTOOL, Case, needs, needs_reference, simulated_truth

MANY = ",".join(f"cpu/event=0xc4,cmask={n}/" for n in range(12))


@needs_reference
class Cpi(Case):
    def cpi(self, machine, *arguments, **options):
        return self.simulate(machine, PTOOL, "cpi", *arguments, **options)

    def rows(self, machine, *arguments):
        self.cpi(machine, "-x,", "-o", "out", *arguments)
        return {row["Event"]: row for row in csv.DictReader(io.StringIO(self.read("out"))) if row["CPUs"] == "all"}

    def assert_cpi(self, text, expected, lines=1):
        found = re.findall(r"^cycles: ([ \d]{12}), instructions: ([ \d]{12}), CPI: (\d+\.\d{4})$", text, re.M)
        self.assertEqual(len(found), lines, text)
        for cycles, instructions, cpi in found:
            self.assertEqual(cpi, f"{int(cycles) / int(instructions):.4f}")
            # A loaded host stretches some CPUs' windows, which changes their weights.
            self.assertAlmostEqual(float(cpi) / expected, 1, delta=0.02)

    def true_cpi(self, machine, *options):
        values = next(iter(simulated_truth(machine, *options).values()))
        return values.get("Info_Thread_CPI") or 1 / values["ipc"]

    def test_every_line_has_the_true_cpi(self):
        for machine in ["spr", "n2"]:
            with self.subTest(machine):
                self.assert_cpi(self.cpi(machine, "0.2", "2").stdout, self.true_cpi(machine), lines=2)

    @needs("perf")
    def test_it_agrees_with_perf(self):
        for machine in ["zen4", "adl"]:
            with self.subTest(machine):
                text = self.simulate(
                    machine, "perf", "stat", "-a", "-x,", "-e", "cycles,instructions", "sleep", 0.3
                ).stderr
                cycles, instructions = (
                    sum(map(int, re.findall(rf"^(\d+),,[^,]*{name}", text, re.M)))
                    for name in ["cycles", "instructions"]
                )
                self.assert_cpi(self.cpi(machine, "0.3", "1").stdout, cycles / instructions)

    def test_chosen_cpus_come_first_and_add_up(self):
        lines = self.cpi("adl", "-c", "0,4-5", "0.05", "1").stdout.splitlines()
        names, counts = zip(*(line.split("\t") for line in lines[:-1]))
        events = ["PERF_COUNT_HW_CPU_CYCLES", "PERF_COUNT_HW_INSTRUCTIONS"]
        self.assertEqual(list(names), [f"CPU{cpu}: {event}" for event in events for cpu in (0, 4, 5)])
        sums = sum(map(int, counts[:3])), sum(map(int, counts[3:]))
        self.assertEqual(lines[-1], "cycles: %12u, instructions: %12u, CPI: %2.4f" % (*sums, sums[0] / sums[1]))

    def test_any_spelling_gives_the_cpi_line(self):
        for machine, events in [
            ("spr", "r003c,inst_retired.any"),
            ("spr", "cpu/event=0xc0/,CPU_CLK_UNHALTED.THREAD"),
            ("n2", "r11,INST_RETIRED"),
        ]:
            with self.subTest(events):
                output = self.cpi(machine, "-c", "0", "-e", events, "0.05", "1").stdout
                self.assert_cpi(output, self.true_cpi(machine, "--cpus", "0"))
        self.assertIn("CPI: ", self.cpi("zen4", "-e", "ls_not_halted_cyc,rc0", "0.05", "1").stdout)

    def test_there_is_no_cpi_line_without_both_of_its_events(self):
        for events in ["cycles,branches", "cycles:u,instructions:k", "cpu_core/cycles/,instructions"]:
            output = self.cpi("adl", "-e", events, "0.05", "1").stdout
            self.assertEqual(re.findall(r"(?m)^(.*)\t\d+$", output), events.split(","))
            self.assertNotIn("CPI", output)

    def test_an_event_of_one_core_type_says_so(self):
        self.assertIn("only some core types", self.cpi("adl", "-e", "slots", "0.05", "1").stderr)

    def test_offline_cpus(self):
        self.assert_cpi(self.cpi("adl --offline 4-7", "0.2", "1").stdout, self.true_cpi("adl", "--cpus", "0-3"))
        self.assertIn("CPU 2 is offline", self.cpi("spr --offline 2", "-c", "0-3", status=2).stderr)

    def test_multiplexed_counts_are_scaled(self):
        rows = self.rows("spr", "-c", "0", "-e", f"{MANY},cycles,instructions,r3c", "0.5", "1")
        self.assertLess(float(rows["r3c"]["Multiplex"]), 90)
        self.assertAlmostEqual(int(rows["r3c"]["Value"]) / int(rows["cycles"]["Value"]), 1, delta=0.02)
        self.assertAlmostEqual(float(rows["CPI"]["Value"]), self.true_cpi("spr", "--cpus", "0"), delta=0.001)

    def test_time_on_the_other_core_type_is_not_multiplexing(self):
        for events in ["cycles,instructions,r3c,branches", "cycles,r3c,branches"]:
            rows = self.rows("adl", "-e", events, "sleep", "0.3")
            self.assertGreater(min(float(row["Multiplex"]) for row in rows.values()), 90)
            self.assertAlmostEqual(int(rows["r3c"]["Value"]) / float(rows["r3c"]["Timestamp"]) / 3e9, 1, delta=0.25)

    def test_not_counted_is_not_zero(self):
        result = self.cpi("zen4 --stolen 6", "0.05", "1")
        self.assertEqual(result.stdout, "cycles: <not counted>, instructions: <not counted>, CPI: n/a\n")
        self.assertIn("got no counter", result.stderr)

    def test_events_outside_the_core_have_their_units(self):
        rows = self.rows("spr", "-e", "power/energy-pkg/,uncore_imc/cas_count_read/,msr/tsc/", "0.3", "1")
        self.assertEqual([row["Unit"] for row in rows.values()], ["Joules", "MiB", ""])
        joules, mebibytes, _ = (float(row["Value"]) for row in rows.values())
        self.assertAlmostEqual(mebibytes * 2**20 / joules / (16e9 / 120), 1, delta=0.1)

    def test_permissions(self):
        self.assertIn("sysctl kernel.perf_event_paranoid=0", self.cpi("spr --paranoid 1", status=3).stderr)
        self.assertRegex(self.cpi("spr --paranoid 2", "true").stderr, r"(?s)user mode only.*CPI: \d")
        self.assertIn("in the kernel", self.cpi("spr --paranoid 2", "-e", "cs", "true", status=3).stderr)
        self.assertIn("counting at all", self.cpi("spr --paranoid 3", "true", status=3).stderr)

    def test_top_down_fields_are_refused_and_not_listed(self):
        self.assertIn("ptool -l2", self.cpi("spr", "-e", "topdown-retiring", status=2).stderr)
        names = self.cpi("spr", "--list-events").stdout.splitlines()
        self.assertLess({"cycles", "INST_RETIRED.ANY", "msr/tsc/", "uncore_imc/cas_count_read/"}, set(names))
        self.assertNotIn("cpu/topdown-retiring/", names)
