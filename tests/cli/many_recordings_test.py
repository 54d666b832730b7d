"""Several recordings at once, and recordings that name no CPU."""

from ptool_test import EXAMPLE, Case, rows_of, values_of


def recording(host, model, counts):
    cpuinfo = {"processor": 0, "vendor_id": "GenuineIntel", "cpu family": 6, "model": model}
    header = f"# ptool-recording: 1\n# host: {host}\n" + "".join(
        f"# cpuinfo: {key} : {value}\n" for key, value in cpuinfo.items()
    )
    return header + "".join(f"CPU0;{count};;{event};1000000000;100.00;;\n" for event, count in counts.items())


def skylake(host, cycles, undelivered, spelling="cpu/event=0x9c,umask=0x1/"):
    return recording(host, 94, {"cycles": cycles, "instructions": 1000, spelling: undelivered})


class Hosts(Case):
    def by_host(self, *arguments):
        result = self.ptool("-x,", "--import", *arguments)
        hosts = {}
        for row in rows_of(result.stdout):
            hosts.setdefault(row["Host"], {})[row["Name"]] = float(row["Value"])
        return hosts, result.stderr

    def test_each_host_has_a_result_and_all_is_from_summed_counts(self):
        self.write("fleet/a_perf.csv", skylake("a", 1000, 400))
        self.write("fleet/b/b_perf.csv", skylake("b", 3000, 6000, spelling="r019c"))
        self.write("fleet/notes.txt", "nothing to see\n")
        self.write("fleet/other.csv", "5,,cache-misses,1,100.00,,\n")
        hosts, notices = self.by_host("fleet")
        self.assertEqual(
            {host: values["Frontend_Bound"] for host, values in hosts.items()}, {"all": 40, "a": 10, "b": 50}
        )
        self.assertEqual(hosts["all"]["CPI"], 2)
        self.assertIn("left out: fleet/notes.txt", notices)
        self.assertEqual(self.by_host("fleet/a_perf.csv", "fleet/b/b_perf.csv", "-q")[0], hosts)
        self.assert_fails(["--import", "fleet/a_perf.csv", "fleet/notes.txt"], "notes.txt")
        self.write("fleet/c_perf.csv", "")
        self.assert_fails(["--import", "fleet"], "c_perf.csv is empty")

    def test_a_hosts_recordings_are_added(self):
        hosts, _ = self.by_host(
            self.write("1.csv", skylake("a", 1000, 400)), self.write("2.csv", skylake("a", 3000, 6000))
        )
        self.assertEqual((hosts["a"]["Frontend_Bound"], hosts["a"]["Cycles"]), (40, 4000))

    def test_only_cpi_adds_up_across_different_cpus(self):
        other = recording("c", 143, {"cycles": 5000, "instructions": 1000})
        hosts, _ = self.by_host(self.write("a.csv", skylake("a", 1000, 400)), self.write("c.csv", other))
        self.assertEqual(hosts["all"], {"CPI": 3, "IPC": 0.3333, "Cycles": 6000, "Instructions": 2000})

    def test_the_recorded_command_may_be_repeated(self):
        again = self.ptool("--import", EXAMPLE, "-l2", "-a", "-I", "1000", "--parallel", "--pjobs", "4", "sleep", "1")
        self.assertEqual(again.stdout, self.ptool("--import", EXAMPLE).stdout)


class LongRecording(Case):
    """Past a megabyte, a second thread reads ahead."""

    def setUp(self):
        super().setUp()
        rows = (
            f"{time}.000000000;CPU{cpu};{time * weight};;{event};1000000000;100.00;;\n"
            for time in range(1, 8001)
            for event, weight in [("cycles", 3), ("instructions", 1)]
            for cpu in range(2 if time < 5000 else 3)
        )
        self.text = "".join(rows)

    def test_it_gives_what_a_pipe_gives(self):
        arguments = ["-x,", "--summary", "-A", "--import"]
        from_file = self.ptool(*arguments, self.write("run.csv", self.text)).stdout
        self.assertEqual(from_file, self.ptool(*arguments, "-", input=self.text).stdout)
        self.assertEqual(values_of(from_file, "SUMMARY")["CPU2"]["Instructions"], sum(range(5000, 8001)))

    def test_a_late_fault_is_reported(self):
        late = "7000.000000000;CPU0;1;;cycles;1000000000;100.00;;\n"
        self.assert_fails(
            ["--import", self.write("run.csv", self.text + late * 2), "-o", "/dev/null"], "time goes back"
        )


class AppendedText(Case):
    def test_counts_after_the_intervals_are_not_dropped_in_silence(self):
        intervals = "     1.000000000     300      cycles\n     1.000000000     100      instructions\n"
        other = " Performance counter stats for 'x':\n\n     900      cycles\n     100      instructions\n"
        result = self.ptool("--import", self.write("run.txt", intervals + other), "-x,", "--summary")
        self.assertEqual(values_of(result.stdout, "SUMMARY")["all"]["CPI"], 3)
        self.assertIn("run.txt:5: the counts from here on are taken for the intervals' totals", result.stderr)


class NoCpu(Case):
    def test_slots_give_level_1_as_an_estimate(self):
        counts = {
            "slots": 1000,
            "topdown-retiring": 100,
            "topdown-bad-spec": 200,
            "topdown-fe-bound": 300,
            "topdown-be-bound": 400,
        }
        path = self.write("run.csv", "".join(f"{count},,{event},9,100.00,,\n" for event, count in counts.items()))
        rows = rows_of(self.ptool("--import", path, "-x,").stdout)
        self.assertEqual(
            {row["Name"]: (float(row["Value"]), row["Status"]) for row in rows}["Backend_Bound"], (40, "estimate")
        )

    def test_events_that_fit_no_one_cpu_ask_for_one(self):
        text = (
            "30,,cycles,9,100.00,,\n10,,instructions,9,100.00,,\n5,,IDQ.MS_UOPS,9,100.00,,\n5,,ex_ret_ops,9,100.00,,\n"
        )
        result = self.ptool("--import", self.write("run.csv", text), "-x,")
        self.assertEqual(values_of(result.stdout)["all"]["CPI"], 3)
        self.assertIn(
            "2 of its events, such as IDQ.MS_UOPS, cannot be used; give --force-cpuinfo or --force-cpu", result.stderr
        )
