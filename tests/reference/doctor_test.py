"""ptool doctor on simulated machines."""
import re
import resource

from ptool_test import PTOOL, Case, needs_reference


@needs_reference
class Doctor(Case):
    def test_a_healthy_machine_has_nothing_to_fix(self):
        report = self.simulate("spr", PTOOL, "doctor").stdout
        self.assertNotRegex(report, r"(?m)^  (limited|no) ")
        self.assertIn("levels 1-2 without multiplexing", report)

    def test_each_obstacle_is_named_and_no_other(self):
        packages = {"Power", "Memory bandwidth"}
        for machine, status, topics, text in [
            ("spr --watchdog", 0, {"Watchdog"}, "kernel.nmi_watchdog=0"),
            ("spr --stolen 6", 0, {"Counters"}, "another program holds 6 "),
            ("spr --stolen 8", 0, {"Counters", "Events"}, "only fixed counters run"),
            ("spr --guest", 0, {"Events"} | packages, "no slots counter"),
            ("spr --paranoid 1", 0, {"Permission"} | packages, "forbids counting the whole system"),
            ("spr --paranoid 2", 0, {"Permission"} | packages, "in user mode"),
            ("spr --paranoid 3", 3, {"Permission"} | packages, "forbids counting at all"),
            ("adl --offline 4-7", 0, {"Counters (atom)", "Memory bandwidth"}, "offline"),
        ]:
            with self.subTest(machine):
                report = self.simulate(machine, PTOOL, "doctor", status=status).stdout
                checks = report.split("\n\n")[0]
                self.assertEqual(set(re.findall(r"(?m)^  (?:limited|no) +(.+?)  ", checks)), topics, report)
                self.assertIn(text, report)

    def test_descriptors_agree_with_a_run(self):
        # Root could raise the hard limit again, were it not for setpriv.
        command = ["setpriv", "--bounding-set=-sys_resource", PTOOL]
        limited = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))}
        report = self.simulate("spr-224", *command, "doctor", **limited).stdout
        needed = re.search(r"limited +Descriptors +-l6 -a needs (\d+)", report)[1]
        error = self.simulate("spr-224", *command, "-l6", "-a", "true", status=3, **limited).stderr
        self.assertIn(f"needs {needed} file descriptors", error)
