"""--jsonl, --json and --prometheus."""

import json
import re
import socket
import subprocess
import time
import urllib.parse
import urllib.request

from ptool_test import EXAMPLE, PTOOL, ROOT, Case, needs, needs_reference, rows_of

MANUAL = (ROOT / "docs" / "exports.md").read_text()
SKYLAKE = {"processor": 0, "vendor_id": "GenuineIntel", "cpu family": 6, "model": 94}


def recording(*intervals, note="made up"):
    """Of a CPU with 4 slots a cycle. Each interval is (cycles, instructions, slots that the front end left empty)."""
    text = f"# ptool-recording: 1\n# note: {note}\n"
    text += "".join(f"# cpuinfo: {key} : {value}\n" for key, value in SKYLAKE.items())
    for second, counts in enumerate(intervals, 1):
        for event, count in zip(["cycles", "instructions", "r019c"], counts):
            cell = "<not counted>;;{};0;0.00" if count is None else f"{count};;{{}};1000000000;100.00"
            text += f"{second}.000000000;CPU0;{cell.format(event)};;\n"
    return text


def total(text, name, label=""):
    lines = [line for line in text.splitlines() if line.startswith(name + "{") and label in line]
    return sum(float(line.split()[-1]) for line in lines)


class JsonLines(Case):
    def objects(self, *arguments):
        return [json.loads(line) for line in self.ptool("--jsonl", "--import", *arguments).stdout.splitlines()]

    def test_it_has_the_documented_fields_and_the_values_of_the_csv(self):
        arguments = [EXAMPLE, "--per-socket", "--summary", "-v"]
        objects = self.objects(*arguments)
        fields = re.findall(r"^\| `(\w+)` \|", MANUAL.split("## ")[1], re.M)
        self.assertEqual({tuple(each) for each in objects}, {tuple(fields)})
        rows = rows_of(self.ptool("-x,", "--import", *arguments).stdout)
        for row, each in zip(rows, [each for each in objects if each["status"] != "absent"], strict=True):
            self.assertEqual((row["CPUs"], row["Area"]), (each["scope"], each["path"]))
            self.assertEqual(row["Bottleneck"] != "", each["bottleneck"])
            self.assertAlmostEqual(float(row["Value"]), each["value"], delta=0.006)

    def test_an_absent_value_is_null_and_has_a_reason(self):
        objects = self.objects(self.write("run.csv", recording((1000, 500, 400), (1000, 500, None))))
        first, second = [each for each in objects if each["name"] == "Frontend_Bound"]
        self.assertEqual((first["time"], first["value"], first["over_threshold"]), (1, 10, False))
        self.assertEqual((second["value"], second["status"], second["coverage"]), (None, "absent", None))
        self.assertTrue(second["reason"])

    def test_formats_exclude_each_other(self):
        for pair in [("-x,", "--json"), ("-x,", "--jsonl"), ("--json", "--jsonl")]:
            self.assert_fails([*pair, "--import", EXAMPLE], "exclude each other")


class Trace(Case):
    def test_values_span_their_intervals_in_microseconds(self):
        run = self.write("run.csv", recording((1000, 500, 400), (1000, 500, 2000)))
        events = json.loads(self.ptool("--json", "--import", run).stdout)
        self.assertEqual(
            [(event["ph"], event["ts"], event["args"]) for event in events if event["name"] == "Level1"],
            [("C", ts, {"Frontend_Bound": share}) for ts, share in [(0, 0.1), (1000000, 0.5), (2000000, 0.5)]],
        )

    def test_it_is_valid_without_intervals(self):
        run = self.write("run.csv", "3000;;cycles;1000;100.00;;\n1000;;instructions;1000;100.00;;\n")
        events = json.loads(self.ptool("--json", "--import", run).stdout)
        self.assertIn({"CPI": 3}, [event["args"] for event in events])

    @needs_reference
    def test_it_is_valid_after_an_interrupt(self):
        command = ["sh", "-c", "kill -INT $PPID $$"]
        self.simulate("spr", PTOOL, "-a", "-I", "10000", "--json", "-o", "trace.json", *command, status=None)
        self.assertIsInstance(json.loads(self.read("trace.json")), list)


class Prometheus(Case):
    def export(self, *arguments, to="out.prom"):
        self.ptool("--prometheus", to, "--import", *arguments)
        return self.read(to)

    def test_both_sides_of_a_ratio_cover_the_same_intervals(self):
        text = self.export(self.write("run.csv", recording((1000, 500, 400), (3000, None, 6000), (500, 250, None))))
        names = ["cycles", "instructions", "slots", "measured_slots"]
        self.assertEqual([total(text, f"ptool_{name}_total") for name in names], [1500, 750, 6400, 16000])
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["out.prom", "run.csv"])

    def test_several_kinds_of_scope_count_once(self):
        whole = total(self.export(EXAMPLE), "ptool_cycles_total")
        self.assertGreater(whole, 0)
        parts = total(self.export(EXAMPLE, "--per-socket", "--per-core"), "ptool_cycles_total")
        self.assertAlmostEqual(parts / whole, 1)

    @needs_reference
    def test_every_kind_of_core_has_slots_that_add_up(self):
        for machine, types in [("skx", 1), ("spr", 1), ("adl", 2), ("zen4", 1), ("v2", 1)]:
            with self.subTest(machine):
                self.simulate(machine, PTOOL, "-a", "-l1", "--prometheus", "out.prom", "sleep", "0.3")
                text = self.read("out.prom")
                self.assertEqual(text.count("ptool_cycles_total{"), types)
                self.assertEqual(len(re.findall(r'^ptool_slots_total.*"Retiring"', text, re.M)), types)
                whole = total(text, "ptool_measured_slots_total", '"Retiring"')
                self.assertAlmostEqual(total(text, "ptool_slots_total") / whole, 1, delta=0.05)

    def test_a_bad_path_stops_the_run_before_it_starts(self):
        self.assert_fails(["--prometheus", "missing/out.prom", "touch", "ran"], "cannot write missing/out.prom")
        self.assertFalse((self.folder / "ran").exists())
        self.assert_fails(["--prometheus", ".", "--import", EXAMPLE], "not a regular file")
        run = self.write("run.csv", recording((1000, 500, 400)))
        self.assert_fails(["--prometheus", run, "--import", run], "also reads")
        self.assert_fails(["--prometheus", "out.prom", "--import", run, EXAMPLE], "one recording")

    @needs("promtool")
    def test_promtool_accepts_it(self):
        odd = self.export(self.write("run.csv", recording((1000, 500, 400), note='a "b" \\ c')))
        self.assertIn(r'note="a \"b\" \\', odd)
        for text in [odd, self.export(EXAMPLE, "--per-socket")]:
            self.execute(["promtool", "check", "metrics"], input=text)

    def serve(self, *command):
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = f"127.0.0.1:{free.getsockname()[1]}"
        server = self.enterContext(
            subprocess.Popen([*command, f"--web.listen-address={address}"], cwd=self.folder, stderr=subprocess.DEVNULL)
        )
        self.addCleanup(server.kill)
        return address

    def answer(self, address, query):
        """Waits for the query to have a result."""
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        url = f"http://{address}/api/v1/query?{urllib.parse.urlencode({'query': query})}"
        for _ in range(1200):
            try:
                with opener.open(url) as reply:
                    if result := json.load(reply)["data"]["result"]:
                        return float(result[0]["value"][1])
            except OSError:
                pass  # It is still starting.
            time.sleep(0.1)
        self.fail(f"no answer to {query}")

    @needs("prometheus", "prometheus-node-exporter")
    def test_the_documented_queries_weigh_hosts_by_their_work(self):
        hosts = {"a": (1000, 1000, 400), "b": (3000, 1000, 6000)}

        def advance(intervals):
            for host, counts in hosts.items():
                self.export(self.write(f"{host}/run.csv", recording(*[counts] * intervals)), to=f"{host}/ptool.prom")

        advance(1)
        exporter = ["prometheus-node-exporter", "--collector.disable-defaults", "--collector.textfile"]
        targets = [self.serve(*exporter, f"--collector.textfile.directory={host}") for host in hosts]
        job = {"job_name": "node", "scrape_interval": "200ms", "static_configs": [{"targets": targets}]}
        self.write("config.yml", json.dumps({"scrape_configs": [job]}))
        server = self.serve("prometheus", "--config.file=config.yml", "--storage.tsdb.path=data")
        self.answer(server, "sum(ptool_cycles_total) == 4000")
        advance(2)
        self.answer(server, "sum(ptool_cycles_total) == 8000")
        # rate() extrapolates by when each host was scraped. More samples shrink the difference.
        self.answer(server, "min(count_over_time(ptool_cycles_total[5m])) >= 25")
        level1, _, cpi = re.findall(r"```promql\n(.*)\n", MANUAL)
        self.assertAlmostEqual(self.answer(server, level1), 0.4, delta=0.02)  # The hosts' mean is 0.3.
        self.assertAlmostEqual(self.answer(server, cpi), 2, delta=0.1)
