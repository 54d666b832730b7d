"""The Zen models against AMD's events and metrics, as Linux has them."""
import fnmatch
import json
import re

from ptool_test import PTOOL, REFERENCE, needs_reference, rows_of, simulated_truth, values_of
from simulated import SimulatedCase
from vendor_check import Target, VendorCase, load_model, metrics_of

# Generation: family and model.
CPUS = {1: (23, 0x01), 2: (23, 0x31), 3: (25, 0x21), 4: (25, 0x11), 5: (26, 0x44), 6: (26, 0x50)}
COMMON = set(metrics_of(load_model("basic")))

# By pattern of a metric's group or name.
LEFT_OUT = {
    "data_fabric": "sums over the channels and links of one server product, which its model number does not identify",
    "umc_mem_*bandwidth": "DRAM_BW_Use, DRAM_Read_BW and DRAM_Write_BW give it for all vendors",
}
# AMD gives no stall metrics. Ours are these events over cycles.
QUEUE_STALLS = {"Load_Queue_Stall_Cycles": "*.load_queue_*_stall", "Store_Queue_Stall_Cycles": "*.store_queue_*_stall",
                "Retire_Queue_Stall_Cycles": "*.retire_token_stall"}
STALLS = {
    1: {"Frontend_Stall_Cycles": "*.ic_stall_dq_empty", "Backend_Stall_Cycles": "*.ic_stall_back_pressure"},
    2: {"Frontend_Stall_Cycles": "de_dis_uop_queue_empty_di0"} | QUEUE_STALLS,
    3: {"Frontend_Stall_Cycles": "de_dis_uop_queue_empty_di0"} | QUEUE_STALLS,
}
# A fraction on Zen 3 alone; ptool gives a percentage on every generation.
SCALES = {(3, "op_cache_fetch_miss_ratio"): "100%"}

PMUS = {None: "cpu", "L3PMC": "amd_l3", "UMCPMC": "amd_umc"}
# The lowest bit of each term, from the kernel's format files. An event's bits above the eighth start at bit 32.
SHIFTS = {"umask": 8, "rdwrmask": 8, "cmask": 24, "enallslices": 46, "enallcores": 47, "sliceid": 48, "threadmask": 56}


class Zen(Target):
    """A machine that lists the PMUs outside the core, with the kernel's formats."""
    FORMATS = {
        "amd_l3": {"event": "0-7", "umask": "8-15", "enallslices": "46", "enallcores": "47", "sliceid": "48-50",
                   "threadmask": "56-57"},
        "amd_umc_0": {"event": "0-7", "rdwrmask": "8-9"},
    }

    def header(self):
        files = []
        for number, (pmu, formats) in enumerate(self.FORMATS.items(), 10):
            files += [f"{pmu}/type:{number}", f"{pmu}/cpumask:0"]
            files += [f"{pmu}/format/{term}:config:{bits}" for term, bits in formats.items()]
        return super().header() + "".join(f"# topology: /sys/bus/event_source/devices/{each}\n" for each in files)


def config_of(terms):
    code = terms["event"]
    return code & 0xff | code >> 8 << 32 | sum(terms.get(term, 0) << shift for term, shift in SHIFTS.items())


class Generation:
    """A model beside AMD's files. `names` leads from AMD's name of a metric to ptool's."""

    def __init__(self, number):
        self.number = number
        self.events, self.rows = {}, {}
        for file in sorted((REFERENCE / f"vendor/amd/amdzen{number}").glob("*.json")):
            for row in json.loads(file.read_text()):
                if "MetricName" in row:
                    self.rows[row["MetricName"]] = row
                    continue
                self.events[row["EventName"]] = row
                # Up to Zen 3, a recommended metric of one event is listed as an event.
                if file.name == "recommended.json":
                    self.rows[row["EventName"]] = {"MetricExpr": row["EventName"]}
        self.events["instructions"] = self.events["ex_ret_instr"]
        for name, pattern in STALLS.get(number, {}).items():
            (event,) = fnmatch.filter(self.events, pattern)
            self.rows[name.lower()] = {"MetricExpr": f"{event} / ls_not_halted_cyc", "ScaleUnit": "100%"}
        self.rows = {name: row for name, row in self.rows.items()
                     if not any(fnmatch.filter([name, row.get("MetricGroup", "")], each) for each in LEFT_OUT)}
        self.model = load_model(f"amd/zen{number}")
        self.metrics = metrics_of(self.model)
        self.names = {each.lower(): name for name, metric in self.metrics.items()
                      for each in [name, *metric.get("aliases", [])]}

    def encoding(self, event, cmask=0):
        row = self.events[event]
        terms = {key.lower(): int(value, 0) for key, value in row.items() if key.lower() in SHIFTS}
        return PMUS[row.get("Unit")], config_of(terms | {"event": int(row["EventCode"], 0), "cmask": cmask})

    def evaluate(self, expression, count):
        def value(found):
            name, cmask = found[1] or found[3], int(found[2] or "0", 0)
            if name not in self.events:
                return repr(self.evaluate(self.rows[name]["MetricExpr"], count))
            return str(count(name, cmask))

        text = re.sub(r"cpu@([\w.]+)\\,cmask\\=(\w+)@|\b(?!d_ratio)([a-z][\w.]*)", value, expression)
        return eval(text, {"d_ratio": lambda a, b: a / b})

    def formulas(self, spell):
        """spell(event, cmask) is how the recording names an event."""
        def formula(name, row):
            scale = float(re.match(r"\d+(e\d+)?", SCALES.get((self.number, name), row.get("ScaleUnit", "1")))[0])
            return lambda count, _: scale * self.evaluate(row["MetricExpr"], lambda *event: count(spell(*event)))

        return {self.names[name]: formula(name, row) for name, row in self.rows.items()}


@needs_reference
class AmdTest(VendorCase, SimulatedCase):
    def test_every_metric_has_amds_value(self):
        for number, identity in CPUS.items():
            zen = Generation(number)
            formulas = zen.formulas(lambda *event: "{}/config={:#x}/".format(*zen.encoding(*event)))
            self.assertEqual(set(zen.metrics) - COMMON, set(formulas), number)
            for threads in (1, 2):
                with self.subTest(zen=number, threads=threads):
                    self.assert_same_values(Zen("AuthenticAMD", *identity, threads=threads), formulas)

    def test_amds_event_names_resolve_to_amds_encodings(self):
        for number in CPUS:
            with self.subTest(zen=number):
                zen = Generation(number)
                known = set()
                for name, event in zen.model["events"].items():
                    if "code" not in event:
                        continue
                    terms = {term: int(value, 0) for term, value in re.findall(r"(\w+)=(\w+)", event["code"])}
                    spellings = {name, *event.get("aliases", [])} & set(zen.events)
                    self.assertEqual({zen.encoding(each) for each in spellings},
                                     {(event.get("pmu", "cpu"), config_of(terms))}, name)
                    known |= spellings
                used = {word for row in zen.rows.values() for word in re.findall(r"[\w.]+", row["MetricExpr"])}
                self.assertEqual(used & set(zen.events) - known, set())

    def test_metrics_are_in_amds_groups(self):
        for number in CPUS:
            zen = Generation(number)
            for name, row in zen.rows.items():
                groups = set(filter(None, row.get("MetricGroup", "").split(";")))
                self.assertLessEqual(groups, set(zen.metrics[zen.names[name]].get("groups", [])), f"{number} {name}")

    def test_nodes(self):
        for number in CPUS:
            zen = Generation(number)
            for name, node in zen.metrics.items():
                if "parent" in node:
                    self.assertEqual(node["unit"], "% Cycles" if number in STALLS else "% Slots", name)
                    self.assertIn("threshold", node, name)
                    self.assertLessEqual(set(node.get("sample", [])), set(zen.model["events"]), name)

    def test_a_real_recording_gives_perfs_values(self):
        text = (REFERENCE / "recordings/perf-stat/zen4-L1-L2-I-spaces-locale.txt").read_text()
        rows = re.findall(r"(?m)^ +[\d.]+ +(\d[\d\s]*)(\S+)", text)
        counts = {event: re.sub(r"\D", "", count) for count, event in reversed(rows)}
        recording = self.write("run.csv", "".join(f"{count};;{event};1;100.00;;\n" for event, count in counts.items()))
        found = values_of(self.ptool("--force-cpu", "zen4", "--import", recording, "-v", "-x,").stdout)["all"]
        names = Generation(4).names
        printed = re.findall(r"# +(\d+,\d) % +(\w+)", text)
        self.assertEqual(len(printed), 13)
        for value, name in printed:
            self.assertAlmostEqual(found[names[name]], float(value.replace(",", ".")), delta=0.15, msg=name)

    def test_simulated_machines(self):
        for number in (2, 3, 4, 5):
            with self.subTest(zen=number):
                self.simulate(f"zen{number} --log log", PTOOL, "--all", "-a", "-v", "-x,", "-o", "out", "sleep", "1")
                self.assert_clean_log()
                found = {row["Name"]: row for row in rows_of(self.read("out"))}
                (truth,) = simulated_truth(f"zen{number}").values()
                names = Generation(number).names
                seconds = float(found["Elapsed"]["Value"])
                for name, value in truth.items():
                    row = found[names[name]]
                    is_count = not row["Unit"] and not name.endswith("_pti")
                    expected = value * (seconds if is_count else 100 if (number, name) in SCALES else 1)
                    self.assertAlmostEqual(float(row["Value"]), expected, delta=abs(expected) * 0.02, msg=name)
