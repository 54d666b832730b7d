"""The Neoverse models against Arm's telemetry specifications."""
import json

from ptool_test import PTOOL, REFERENCE, needs_reference, rows_of, simulated_truth
from simulated import SimulatedCase
from vendor_check import Target, VendorCase, load_model, metrics_of

ARM, MICROSOFT = 0x41, 0x6d
# Each model, with the implementer, part and revision of the cores that must use it.
CORES = {
    "n1": [(ARM, 0xd0c, 1)],
    "v1": [(ARM, 0xd40, 1)],
    "n2": [(ARM, 0xd49, 0), (ARM, 0xd49, 2), (MICROSOFT, 0xd49, 0)],
    "n2_r0p3": [(ARM, 0xd49, 3), (MICROSOFT, 0xd49, 3)],
    "v2": [(ARM, 0xd4f, 0)],
    "n3": [(ARM, 0xd8e, 0)],
    "v3": [(ARM, 0xd84, 0), (ARM, 0xd83, 0)],
}
COMMON = set(metrics_of(load_model("basic")))


class Core:
    """A model beside its specification. `names` leads from Arm's name of a metric to ptool's."""

    def __init__(self, name):
        self.spec = json.loads((REFERENCE / f"vendor/arm/neoverse-{name.replace('_', '-')}.json").read_text())
        self.model = load_model(f"arm/neoverse_{name}")
        self.metrics = metrics_of(self.model)
        self.names = {each.lower(): name for name, metric in self.metrics.items()
                      for each in [name, *metric.get("aliases", [])]}

    def code(self, event):
        return int(self.spec["events"][event]["code"], 16)

    def formula(self, metric):
        return lambda count, _: eval(metric["formula"], {event: count(f"armv8_pmuv3_0/event={self.code(event):#x}/")
                                                         for event in metric["events"]})


@needs_reference
class ArmTest(VendorCase, SimulatedCase):
    def test_every_metric_has_arms_value(self):
        for name, identities in CORES.items():
            core = Core(name)
            formulas = {core.names[key]: core.formula(metric) for key, metric in core.spec["metrics"].items()}
            self.assertEqual(set(core.metrics) - COMMON, set(formulas) - COMMON, name)
            for identity in identities:
                with self.subTest(name, identity=identity):
                    self.assert_same_values(Target("arm", *identity), formulas)

    def test_events_are_those_of_arms_formulas(self):
        for name in CORES:
            with self.subTest(name):
                core = Core(name)
                found = {key: int(event["code"].removeprefix("event="), 16)
                         for key, event in core.model["events"].items() if "pmu" not in event}
                self.assertEqual(found, {event: core.code(event) for metric in core.spec["metrics"].values()
                                         for event in metric["events"]})

    def test_tree_and_groups_are_arms(self):
        for name in CORES:
            with self.subTest(name):
                self.check_tree_and_groups(Core(name))

    def check_tree_and_groups(self, core):
        tree = core.spec["methodologies"]["topdown_methodology"]["decision_tree"]
        parents = {core.names[root]: "" for root in tree["root_nodes"]}
        groups = {}
        for group, members in core.spec["groups"]["metrics"].items():
            for member in members["metrics"]:
                groups.setdefault(core.names[member], set()).add(group)
        for node in tree["metrics"]:
            name = core.names[node["name"]]
            for item in node["next_items"]:
                if item in core.spec["metrics"]:
                    parents[core.names[item]] = name
                else:
                    groups[name].add(item)
            if "parent" in core.metrics[name]:
                sample = node["sample_events"] or core.spec["metrics"][node["name"]]["sample_events"]
                self.assertEqual(core.metrics[name]["sample"], sample, name)
        nodes = {name: metric for name, metric in core.metrics.items() if metric.get("parent") is not None}
        self.assertEqual({name: node["parent"] for name, node in nodes.items()}, parents)
        self.assertEqual([name for name, node in nodes.items() if not node.get("threshold")], [])
        for name in set(core.metrics) - COMMON:
            self.assertEqual(set(core.metrics[name]["groups"]), groups[name], name)

    def test_only_shares_of_slots_have_that_unit(self):
        for name in CORES:
            core = Core(name)
            for key, metric in core.spec["metrics"].items():
                unit = core.metrics[core.names[key]].get("unit")
                self.assertEqual(unit == "% Slots", metric["units"] == "percent of slots", f"{name} {key}")

    def test_simulated_machines(self):
        for machine in ["n1", "v1", "n2", "v2"]:
            with self.subTest(machine):
                self.simulate(f"{machine} --log log", PTOOL, "--all", "-a", "-v", "-x,", "-o", "out", "sleep", "1")
                self.assert_clean_log()
                found = {row["Name"]: float(row["Value"]) for row in rows_of(self.read("out"))}
                (truth,) = simulated_truth(machine).values()
                names = Core(machine).names
                for key, value in truth.items():
                    self.assertAlmostEqual(found[names[key]], value, delta=abs(value) * 0.005, msg=key)
