"""Real `perf script` texts give the stacks that perf report, FlameGraph and inferno made of them."""
import re
from collections import Counter

from ptool_test import REFERENCE, Case, needs_reference

# Input, event, answer, total.
LOCAL = [
    ("local-two-events", "cpu-clock/freq=199/", ".cpu-clock", 1160803875),
    ("local-two-events", "page-faults/period=50/", ".page-faults", 8850),
    ("local-cxx-dwarf-inlined", "cpu-clock", "", 1202020190),
    ("local-no-callchain", "cpu-clock", "", 1180601793),
    ("local-five-fields", "samples", "", 353),
]
FOREIGN = [
    ("fg-cycles-instructions-01", ["instructions"], ".all", 333),
    ("fg-cycles-instructions-01", ["cycles"], ".cycles.all", 111),
    ("fg-iperf-stacks-pidtid-01", ["cpu-clock"], ".complete.all", 201),
    ("fg-funcab-pid-01", ["cpu-clock"], ".all", 228),
    ("fg-java-faults-01", ["page-faults"], ".all", 200),
    ("fg-java-stacks-02", ["cycles"], ".all", 2),
    ("inferno-cpp-stacks-std-function", ["cycles:uppp"], "", 80567950),
    ("inferno-go-stacks", ["cpu-clock:uhH"], "", 1250000),
    ("inferno-single-line-stacks", ["cycles:u", "cycles"], "", 2),
]


def stacks_of(text, convert=tuple):
    stacks = Counter()
    for line in text.splitlines():
        stack, count = line.rsplit(" ", 1)
        stacks[convert(stack.split(";"))] += int(count)
    return stacks


def without_arguments(name):
    """Up to the first bracket that is not in a template, a lambda's name, a namespace or a Go method."""
    depth = 0
    for at, character in enumerate(name):
        depth += (character in "<{") - (character in ">}")
        if character == "(" and depth <= 0 and name[at - 1] != "." and not name.startswith("(anonymous", at):
            return name[:at]
    return name


def as_the_others_name(stack):
    comm, *names = stack
    names = [without_arguments(name).replace('"', "").replace("'", "") for name in names]
    if comm == "java":
        names = [name.removeprefix("L") if "/" in name else name for name in names]
    return (comm.replace(" ", "_"), *names)


def without_annotations(stack):
    """Those tools mark kernel and compiled code, and name unresolved code after its module."""
    return tuple(re.sub(r"^\[.*\]$", "[unknown]", re.sub(r"_\[[kj]\]$", "", name)) for name in stack)


@needs_reference
class PerfScript(Case):
    def path(self, name):
        return REFERENCE / "profiles" / "perf-script" / name

    def fold(self, name, *options):
        result = self.ptool("profile", self.path(name), "--folded", *options)
        self.assertEqual(result.stderr, "")
        return result.stdout

    def test_every_input_has_an_answer(self):
        self.assertEqual({path.stem for path in self.path("").glob("*.txt")}, {case[0] for case in LOCAL + FOREIGN})

    def test_stacks_are_those_of_perf_report(self):
        for name, event, answer, total in LOCAL:
            with self.subTest(name=name, event=event):
                stacks = stacks_of(self.fold(f"{name}.txt", "--metric", event))
                self.assertEqual(stacks.total(), total)
                self.assertEqual(stacks, stacks_of(self.path(f"{name}{answer}.folded").read_text()))

    def test_stacks_are_those_of_other_tools(self):
        for name, events, answer, total in FOREIGN:
            with self.subTest(name=name, events=events):
                text = "".join(self.fold(f"{name}.txt", "--metric", event) for event in events)
                stacks = stacks_of(text, as_the_others_name)
                self.assertEqual(stacks.total(), total)
                expected = self.path(f"{name}{answer}.folded").read_text()
                self.assertEqual(stacks, stacks_of(expected, without_annotations))

    def test_each_thread_has_its_own_samples(self):
        name = "fg-iperf-stacks-pidtid-01"
        expected = stacks_of(self.path(f"{name}.tid.folded").read_text(), lambda stack: stack[0].rsplit("-", 1)[1])
        found = stacks_of(self.fold(f"{name}.txt", "--per-thread"), lambda stack: stack[0].rsplit(" ", 1)[1])
        self.assertEqual(expected - found, Counter())
        self.assertEqual((found - expected).total(), 1, "the answer lacks only the last sample")

    def test_folded_files_come_back_unchanged(self):
        for path in sorted(self.path("").glob("*.folded")):
            with self.subTest(path.name):
                self.assertEqual(stacks_of(self.fold(path.name)), stacks_of(path.read_text()))
