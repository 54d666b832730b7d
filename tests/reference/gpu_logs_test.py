"""Real intel_gpu_top logs, against the statistics in their EXPECTED.md."""
import csv
import gzip
import io
import re

from ptool_test import REFERENCE, Case, needs_reference

NAMES = {
    "Requested frequency": ("Freq MHz req", "frequency.requested"),
    "Actual frequency": ("Freq MHz act", "frequency.actual"),
    "Interrupts": ("IRQ /s", "interrupts.count"),
    "RC6": ("RC6 %", "rc6.value"),
    "RC6 GT0": ("RC6 GT0 %",),
    "RC6 GT1": ("RC6 GT1 %",),
    "GPU power": ("Power W gpu", "power.GPU"),
    "Package power": ("Power W pkg", "power.Package"),
    "Memory reads": ("IMC MiB/s rd", "imc-bandwidth.reads"),
    "Memory writes": ("IMC MiB/s wr", "imc-bandwidth.writes"),
    "Render/3D": ("RCS %",),
}
FIELDS = ("RawMin", "RawMax", "RawMean", "Average")


def name_of(column):
    engine = re.fullmatch(r"engines\.(.*)\.(\w+)", column)
    if engine:
        return " ".join(engine.groups()).removesuffix(" busy")
    return next((name for name, columns in NAMES.items() if column in columns), column)


def expectations():
    """(file, samples, milliseconds or None, {column: figures}) for each log."""
    for section in (REFERENCE / "gpu" / "EXPECTED.md").read_text().split("\n## ")[1:]:
        name, samples, duration = re.match(r"(\S+): (\d+) complete samples(?:, ([\d.]+) ms)?", section).groups()
        rows = [line.strip("| ").split(" | ") for line in section.splitlines() if line.startswith("| ")][1:]
        yield name, int(samples), duration, {row[0]: [float(cell) for cell in row[1:]] for row in rows}


@needs_reference
class GpuLogs(Case):
    def listing(self, path, **options):
        return self.ptool("gpu", "-l", path, "-x,", **options).stdout

    def check(self, path, samples, duration, columns):
        rows = {row["Series"]: row for row in csv.DictReader(io.StringIO(self.listing(path))) if not row["Client"]}
        total = rows.pop("Duration")
        self.assertEqual(int(total["Samples"]), samples)
        if duration:
            self.assertAlmostEqual(float(total["Average"]), float(duration) / 1000, delta=1e-6)
        for column, figures in columns.items():
            if column == "time":
                self.assertEqual(float(total["Average"]), figures[1])
            elif column.endswith("(absent)"):
                self.assertNotIn(column.removesuffix("(absent)"), rows)
            else:
                row = rows.pop(name_of(column))
                self.assertEqual(int(row["Samples"]), samples, column)
                for field, figure in zip(FIELDS, figures):
                    self.assertAlmostEqual(float(row[field]), figure, delta=1.5e-6, msg=f"{column} {field}")
        for name, row in rows.items():
            self.assertEqual((float(row["RawMin"]), float(row["RawMax"])), (0, 0), name)

    def test_every_log_gives_its_statistics(self):
        logs = {path.name for path in (REFERENCE / "gpu").iterdir() if re.match("csv|json|old|text", path.name)}
        self.assertEqual({name for name, *_ in expectations()}, logs)
        for name, samples, duration, columns in expectations():
            path = REFERENCE / "gpu" / name
            with self.subTest(name):
                if samples:
                    self.check(path, samples, duration, columns)
                else:
                    self.assert_fails(["gpu", "-l", path], name, "has no complete sample")

    def test_the_way_that_a_log_is_stored_does_not_matter(self):
        for name in ("csv-mtl-two-gt.csv", "json-mixed-commas-clients.json", "old-columns.log", "text-2019.txt"):
            path = REFERENCE / "gpu" / name
            with self.subTest(name):
                stored = gzip.compress(path.read_text().replace("\n", "\r\n").encode("utf-16"))
                self.assertEqual(self.listing(self.write("log", stored)), self.listing(path))
                self.assertEqual(self.listing("-", input=path.read_text()), self.listing(path))
