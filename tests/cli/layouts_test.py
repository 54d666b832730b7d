"""toplev's layouts, the workbook, and outputs that cannot be written."""
import csv
import io
import os
import resource
import xml.etree.ElementTree as xml
import zipfile
from pathlib import Path

from ptool_test import EXAMPLE, REFERENCE, Case, needs_reference, rows_of, values_of

# CPU 0 has a CPI of 2, then 4. CPU 1 has a CPI of 1, and is almost idle.
TWO_CPUS = "".join(f"{second}.000000000;CPU{cpu};{count};;{event};1000000000;100.00;;\n" for second in (1, 2)
                   for event, counts in (("cycles", (2000 * second, 10)), ("instructions", (1000, 10)))
                   for cpu, count in enumerate(counts))


def table(text, separator=","):
    return list(csv.reader(io.StringIO(text), delimiter=separator))


class LayoutCase(Case):
    def run_import(self, *arguments, **options):
        return self.ptool("--import", self.write("run", TWO_CPUS), *arguments, **options)


class Layouts(LayoutCase):
    def test_flat_has_the_values_of_csv(self):
        rows = [row for row in rows_of(self.ptool("--import", EXAMPLE, "-x,").stdout) if row["Bottleneck"]]
        text = self.ptool("--import", EXAMPLE, "--flat", "--no-area", "--no-mux", "--title", "a\x1bb").stdout
        self.assertIn("# a\\x1bb", text)
        lines = [line.split() for line in text.splitlines() if line.endswith("<==")]
        self.assertTrue(rows)
        for row, line in zip(rows, lines, strict=True):
            self.assertEqual(line[0], row["Area"])
            self.assertAlmostEqual(float(line[-2]), float(row["Value"]), delta=0.06)

    def test_abbreviations(self):
        text = self.ptool("--import", EXAMPLE, "--flat", "-v", "--abbrev", "--no-version").stdout
        self.assertIn(" ...Memory_Bound ", text)
        self.assertNotIn("# ptool", text)

    def test_columns(self):
        header, *rows = table(self.run_import("--columns", "--per-thread", "-x,").stdout)
        self.assertEqual(header[:3] + header[5:],
                         ["Timestamp", "Area", "Node", "Description", "Sample", "Stddev", "Multiplex"])
        self.assertEqual([list(map(float, row[3:5])) for row in rows if row[2] == "CPI"], [[2, 1], [4, 1]])
        self.assertRegex(self.run_import("--columns", "--per-thread").stdout, r"2\.0+ .*CPI +4\.0+ +1\.0+")

    def test_split_output(self):
        self.run_import("--global", "--per-thread", "--split-output", "-x,", "-o", "out.csv")
        self.assertEqual(sorted(os.listdir(self.folder)), ["out-global.csv", "out-thread.csv", "run"])
        self.assertTrue(self.read("out-global.csv").startswith("Timestamp,Area,"))
        self.assertEqual([scope["CPI"] for scope in values_of(self.read("out-thread.csv")).values()], [4, 1])
        self.assert_fails(["--import", "run", "--split-output"], "-o")

    def test_idle_threshold_and_no_output(self):
        text = self.run_import("--per-thread", "--idle-threshold", "5", "--no-output", "--summary", "-x,").stdout
        self.assertEqual({row["Timestamp"] for row in rows_of(text)}, {"SUMMARY"})
        self.assertEqual([scope["CPI"] for scope in values_of(text).values()], [3])
        self.assertEqual(self.run_import("--no-output").stdout, "")

    def test_counts(self):
        self.assertRegex(self.run_import("--raw", "-V", "v").stdout, r"2\.0+ +0 +cycles +4000 ")
        rows = table(self.read("v"), ";")[1:]
        self.assertEqual([(row[1], float(row[4])) for row in rows if row[3] == "cycles"],
                         [("0", 2000), ("1", 10), ("0", 4000), ("1", 10)])

    def test_perf_summary_imports_as_the_summary(self):
        expected = values_of(self.ptool("--import", EXAMPLE, "-vx,", "--perf-summary", "total").stdout)
        actual = values_of(self.ptool("--import", "total", "-vx,").stdout)
        for name in ("CPI", "Cycles", "Backend_Bound", "Elapsed"):
            self.assertEqual(actual["all"][name], expected["all"][name])

    @needs_reference
    def test_a_reader_of_toplevs_csv_finds_its_columns(self):
        folder = REFERENCE / "recordings" / "toplev" / "skx-l2"
        command = ["--import", folder / "toplev_perf.csv", "--force-cpuinfo", folder / "toplev_cpuinfo",
                   "--force-topology", folder / "toplev_topology", "-l2"]
        for scope in ("global", "per-socket", "per-core", "per-thread"):
            header, *theirs = table((folder / f"toplev-{scope}.csv").read_text())
            our_header, *ours = table(self.ptool(*command, "-vx,", "--summary", f"--{scope}").stdout)
            self.assertEqual(our_header[:len(header)], header)
            at = header.index("Value")
            values = {tuple(row[:at]): float(row[at]) for row in ours}
            for row in theirs:
                if len(row) == len(header) and row[at - 1] != "MUX":
                    self.assertAlmostEqual(values[tuple(row[:at])], float(row[at]), delta=0.11, msg=row)
        self.ptool(*command, "-V", "v")
        header, first, *_ = table((folder / "toplev-values.csv").read_text(), ";")
        our_header, *ours = table(self.read("v"), ";")
        self.assertEqual(our_header[:len(header)], header)
        self.assertIn([*first[:2], float(first[4]), first[5]], [[*row[:2], float(row[4] or 0), row[5]] for row in ours])


class Failures(LayoutCase):
    def options(self):
        return ["-o", "-V", "--perf-summary"] + ["--xlsx"] * ("+xlsx" in self.ptool("--version").stdout)

    def test_unwritable_paths(self):
        for option in self.options():
            for path in ("missing/file", "/dev/full", "run"):
                self.assertIn(f"cannot write {path}", self.run_import(option, path, status=2).stderr)
            self.assert_fails([option, "missing/file", "touch", "started"], "cannot write missing/file")
        self.assertEqual(os.listdir(self.folder), ["run"])

    def test_a_failure_keeps_the_old_file(self):
        for option in self.options():
            self.write("out", "good")
            self.run_import(option, "out", status=2,
                            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)))
            self.assertEqual((self.read("out"), sorted(os.listdir(self.folder))), ("good", ["out", "run"]))


class Workbook(LayoutCase):
    def setUp(self):
        super().setUp()
        if "+xlsx" not in self.ptool("--version").stdout:
            self.skipTest("built without libxlsxwriter")

    def sheets(self):
        """{name: rows}, without the empty cells."""
        with zipfile.ZipFile(self.folder / "out.xlsx") as book:
            sheets = {}
            for number, sheet in enumerate(xml.fromstring(book.read("xl/workbook.xml")).findall(".//{*}sheet"), 1):
                root = xml.fromstring(book.read(f"xl/worksheets/sheet{number}.xml"))
                self.assertEqual(root.findall(".//{*}f"), [])
                sheets[sheet.get("name")] = [[(str if cell.get("t") else float)("".join(cell.itertext()))
                                              for cell in row] for row in root.findall(".//{*}row")]
            return sheets

    def test_values_and_text(self):
        self.run_import("--global", "--per-thread", "--xlsx", "out.xlsx", "--title", "=1+1<&", "--xchart", "--keep")
        sheets = self.sheets()
        self.assertEqual(list(sheets), ["summary", "global", "thread", "counts"])
        self.assertIn(["=1+1<&"], sheets["summary"])
        self.assertEqual([row[2] for row in sheets["summary"] if row[1:2] == ["CPI"]][1:], [3, 1])
        self.assertEqual([row[0] for row in sheets["thread"][1:]], [1, 1, 2, 2])
        self.assertIn([2, "0", "cycles", 4000, 0, 100], sheets["counts"])

    def test_chart_of_level_1(self):
        lines = Path(EXAMPLE).read_text().splitlines(keepends=True)
        header = [line for line in lines if line.startswith("#")]
        counts = [f"{second}.000000000;{line}" for second in (1, 2, 3) for line in lines if line not in header]
        self.ptool("--import", self.write("run", "".join(header + counts)), "--xlsx", "out.xlsx")
        rows = self.sheets()["chart data"][1:]
        self.assertAlmostEqual(sum(rows[0][1:]), 100, delta=2)
        with zipfile.ZipFile(self.folder / "out.xlsx") as book:
            self.assertIn(f"'chart data'!$E$2:$E${len(rows) + 1}", book.read("xl/charts/chart1.xml").decode())
