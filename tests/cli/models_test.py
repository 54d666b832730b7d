"""Choosing metrics, asking about models, and loading a user's or a vendor's files."""
import json

from ptool_test import EXAMPLE, Case, rows_of, values_of

BASICS = {"CPI", "IPC", "Cycles", "Instructions", "Elapsed"}
LEVEL_1 = {"Frontend_Bound", "Bad_Speculation", "Backend_Bound", "Retiring"}


class Selecting(Case):
    def shown(self, *options):
        return set(values_of(self.ptool("--import", EXAMPLE, "-x,", *options).stdout)["all"]) - BASICS

    def test_nodes(self):
        self.assertEqual(self.shown("-l1"), LEVEL_1)
        self.assertEqual(self.shown("--nodes", "!tma_machine_clears"), {"Machine_Clears"})
        self.assertEqual(
            self.shown("-v", "--nodes", "!retiring*/2"), {"Retiring", "Light_Operations", "Heavy_Operations"}
        )
        self.assertEqual(self.shown("-l1", "--nodes", "-Retiring,+Core_Bound"), LEVEL_1 - {"Retiring"} | {"Core_Bound"})
        self.assertEqual(self.shown("--only-bottleneck"), {"Memory_Bound"})

    def test_wrong_names_get_a_suggestion(self):
        self.assert_fails(["--import", EXAMPLE, "--nodes", "Retirng"], "did you mean 'Retiring'?")
        self.assert_fails(["--import", EXAMPLE, "--metric-group", "Frontent"], "did you mean 'Frontend'?")
        self.assert_fails(["--force-cpu", "spr", "--describe", "Memory_Bond"], "did you mean 'Memory_Bound'?")

    def test_descriptions(self):
        def described(*options):
            return {
                row["Name"]
                for row in rows_of(self.ptool("--import", EXAMPLE, "-x,", *options).stdout)
                if row["Description"]
            }

        self.assertEqual(described(), {"Memory_Bound"})
        self.assertEqual(described("--no-desc"), set())
        self.assertLess(LEVEL_1, described("--long-desc"))

    def test_listing(self):
        def names(*options):
            return [line.split()[0] for line in self.ptool("--no-desc", *options).stdout.splitlines()]

        self.assertEqual(
            names("--force-cpu", "spr", "--list-nodes", "dram_bound^"), ["Backend_Bound.Memory_Bound.L3_Miss_Bound"]
        )
        self.assertEqual(names("--force-cpu", "spr", "--list-metrics", "tma_info_thread_uoppi"), ["UopPI"])
        self.assertIn("Software", names("--force-cpu", "v2", "--list-metric-groups"))
        self.assertFalse(LEVEL_1 & set(names("--force-cpu", "zen2", "--list-all")))
        self.assertIn(
            "de_no_dispatch_per_slot.backend_stalls",
            self.ptool("--force-cpu", "zen4", "--describe", "Backend_Bound^").stdout,
        )


class UserModels(Case):
    def model(self, **content):
        return self.write("mine.json", json.dumps(content))

    def test_a_users_metric_is_computed(self):
        model = self.model(
            define={"Twice": "2 * Cycles"}, metrics={"Mine": {"formula": "Twice / cycles / 8", "unit": "%"}}
        )
        self.assertEqual(values_of(self.ptool("--import", EXAMPLE, "--model", model, "-x,").stdout)["all"]["Mine"], 25)

    def test_errors_name_the_file_the_metric_and_the_cause(self):
        for formula, cause in [
            ("1 +", "expected a number or a name"),
            ("Cycels", "did you mean 'Cycles'?"),
            ("Mine + 1", "depends on itself"),
        ]:
            with self.subTest(formula):
                self.assert_fails(
                    ["--import", EXAMPLE, "--model", self.model(metrics={"Mine": formula})], "mine.json", "Mine", cause
                )
        self.assert_fails(
            ["--import", EXAMPLE, "--model", self.write("bad.json", '{\n"metrics": ]')], "bad.json", "line 2"
        )


class VendorData(Case):
    """Each layout, for a CPU that ptool does not know."""

    INTEL = "processor : 0\nvendor_id : GenuineIntel\ncpu family : 6\nmodel : 254\nstepping : 1\n"
    ARM = "processor : 0\nCPU implementer : 0x41\nCPU variant : 0x0\nCPU part : 0xfff\nCPU revision : 1\n"

    def arguments(self, cpuinfo, **counts):
        recording = self.write("run.csv", "".join(f"{count};;{event};9;100.00;;\n" for event, count in counts.items()))
        return [
            "--import",
            recording,
            "--force-cpuinfo",
            self.write("cpuinfo", cpuinfo),
            "--vendor-data",
            "data",
            "-v",
            "-x,",
        ]

    def values(self, arguments):
        return {row["Area"]: (float(row["Value"]), row["Unit"]) for row in rows_of(self.ptool(*arguments).stdout)}

    def write_intel(self, formula):
        self.write(
            "data/mapfile.csv", "GenuineIntel-6-FE,V1,/N/core.json,core,,,\nGenuineIntel-6-FE,V1,/N/m.json,metrics,,,\n"
        )
        self.write(
            "data/N/core.json",
            json.dumps(
                {
                    "Events": [
                        {
                            "EventName": "NEW.STALLS",
                            "EventCode": "0x77",
                            "UMask": "0x01",
                            "UMaskExt": "0x02",
                            "Counter": "0,1",
                        }
                    ]
                }
            ),
        )
        self.write(
            "data/N/m.json",
            json.dumps(
                {
                    "Metrics": [
                        {
                            "MetricName": "Frontend_Bound",
                            "LegacyName": "fe",
                            "Category": "TMA",
                            "CountDomain": "Slots",
                            "Formula": formula,
                            "Events": [
                                {"Name": "NEW.STALLS:c2", "Alias": "a"},
                                {"Name": "CPU_CLK_UNHALTED.THREAD", "Alias": "b"},
                            ],
                            "Threshold": {"Formula": "a > 30", "ThresholdMetrics": [{"Alias": "a", "Value": "fe"}]},
                        }
                    ]
                }
            ),
        )
        return self.arguments(self.INTEL, r20002000177=200, cycles=100)

    def test_intel(self):
        self.assertEqual(self.values(self.write_intel("100 * a / ( 8 * b )"))["Frontend_Bound"], (25, "% Slots <"))
        self.assert_fails(self.write_intel("100 * a / ( 8"), "N/m.json: Frontend_Bound: expected ')'")

    def test_linux(self):
        self.write("data/x86/mapfile.csv", "GenuineIntel-6-(FD|FE),v1,new,core\n")
        self.write(
            "data/x86/new/all.json",
            json.dumps(
                [
                    {"EventName": "new.stalls", "EventCode": "0x77", "UMask": "0x1"},
                    {"MetricName": "width", "MetricExpr": "8 * cycles"},
                    {
                        "MetricName": "tma_backend_bound",
                        "MetricExpr": "d_ratio(cpu@new.stalls\\,cmask\\=2@, width)",
                        "MetricGroup": "TopdownL1",
                        "ScaleUnit": "100%",
                        "MetricThreshold": "tma_backend_bound > 0.2",
                    },
                    {
                        "MetricName": "tma_novel",
                        "MetricExpr": "tma_backend_bound / 5",
                        "MetricGroup": "tma_backend_bound_group",
                        "ScaleUnit": "100%",
                    },
                ]
            ),
        )
        found = self.values(self.arguments(self.INTEL, r2000177=200, cycles=100))
        self.assertEqual((found["Backend_Bound"], found["Backend_Bound.novel"]), ((25, "% Slots"), (5, "% <")))

    def test_arm(self):
        self.write(
            "data/new.json",
            json.dumps(
                {
                    "product_configuration": {
                        "implementer": "0x41",
                        "part_num": "0xfff",
                        "major_revision": "0",
                        "minor_revision": "0",
                    },
                    "events": {"CPU_CYCLES": {"code": "0x11"}, "STALL_SLOT_BACKEND": {"code": "0x3d"}},
                    "metrics": {
                        "backend_bound": {
                            "formula": "100 * STALL_SLOT_BACKEND / (8 * CPU_CYCLES)",
                            "units": "percent of slots",
                        }
                    },
                    "methodologies": {"topdown_methodology": {"decision_tree": {"root_nodes": ["backend_bound"]}}},
                }
            ),
        )
        self.assertEqual(self.values(self.arguments(self.ARM, r3d=200, r11=100))["Backend_Bound"], (25, "% Slots"))
        self.assert_fails(self.arguments(self.ARM.replace("0xfff", "0xffe"), r11=1), "data has no files for 0x41:0xffe")
