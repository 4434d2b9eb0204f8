#!/usr/bin/env python3
"""ALSIKE_TRACE, as an application's user sees it."""

import itertools
import json
import os
import subprocess
import sys
import tempfile
import unittest
from collections import defaultdict
from pathlib import Path

APPLICATION, REMOTE_LIBRARY, ODD_MODULE = (Path(argument).resolve() for argument in sys.argv[1:4])
ODD_NAME = 'a"b\\c\n\x1b[2J\x9b\xe9' + "\ufffd" * 4 + "%s"


class Trace(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def run_traced(self, trace, *arguments, **settings):
        environment = {**os.environ, "ALSIKE_TRACE": trace, **settings}
        environment.pop("ALSIKE_DEVICES", None)
        result = subprocess.run(
            [APPLICATION, *arguments], env=environment, cwd=self.folder, capture_output=True
        )
        self.assertEqual((result.returncode, result.stdout), (0, b""), result.stderr)
        return result.stderr.decode()

    def read_spans(self):
        events = json.loads((self.folder / "trace.json").read_bytes())
        self.names = {
            event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"
        }
        return [event for event in events if event["ph"] == "X"]

    def timeline(self, *arguments, **settings):
        self.assertEqual(self.run_traced("trace.json", *arguments, **settings), "")
        return self.read_spans()

    def test_a_cold_run_compiles_and_a_warm_one_hits(self):
        for source in ("compiler", "cache hit"):
            spans = self.timeline(XDG_CACHE_HOME=str(self.folder))
            self.assertEqual(
                [(span["cat"], span["name"]) for span in spans],
                [
                    (source, "a compiled program"),
                    ("build", "clBuildProgram"),
                    (source, "code for k"),  # made in advance
                    (source, "code for k"),  # for a single work-item
                    *[("kernel", "k")] * 3,
                    ("transfer", "read buffer"),
                ],
            )
            self.assertEqual(spans[1]["args"]["detail"], 'options: -D A="b c"; kernels: k')
            self.assertEqual(spans[4]["args"]["detail"], "global size 1, local size 1")
            self.assertEqual(spans[-1]["args"]["detail"], "4 bytes")

    def test_each_queue_has_a_track_whose_commands_do_not_overlap(self):
        tracks = defaultdict(list)
        spans = self.timeline("gpu", OCL_ICD_VENDORS=str(REMOTE_LIBRARY))
        for span in spans:
            if span["tid"] in self.names:
                self.assertEqual(self.names[span["tid"]], "queue on " + span["args"]["device"])
                tracks[span["args"]["device"]].append(span)
        self.assertEqual([len(track) for track in tracks.values()], [4, 4])
        self.assertIn("Remote test device", tracks)
        self.assertIn("move to device", [span["name"] for span in spans])
        for track in tracks.values():
            for earlier, later in itertools.pairwise(track):
                self.assertGreater(earlier["dur"], 0)
                self.assertLessEqual(earlier["ts"] + earlier["dur"], later["ts"] + 0.001)

    def test_names_stay_text(self):
        self.assertIn(ODD_NAME, [span["name"] for span in self.timeline("odd", ODD_MODULE)])
        summary = self.run_traced("summary", "odd", ODD_MODULE)
        self.assertIn('a\\"b\\\\c\\u000a\\u001b[2J\\u009b\xe9', summary)
        self.assertTrue(summary.replace("\n", "").isprintable())

    def test_the_summary_is_sorted_and_counts_exit_handlers(self):
        rows = [line.split(maxsplit=4) for line in self.run_traced("summary", "atexit").splitlines()[2:]]
        totals = [float(row[0]) for row in rows]
        self.assertEqual(totals, sorted(totals, reverse=True))
        self.assertEqual([row[3] for row in rows if row[4].split()[:2] == ["kernel", "k"]], ["6"])
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_a_child_of_fork_shares_the_file(self):
        processes = [span["pid"] for span in self.timeline("fork") if span["cat"] == "kernel"]
        self.assertEqual(sorted(processes.count(process) for process in set(processes)), [3, 6])

    def test_nothing_is_lost_to_closed_descriptors_or_a_sudden_end(self):
        self.assertEqual(sum(span["cat"] == "kernel" for span in self.timeline("careless")), 6)

    def test_trouble_with_the_file_costs_only_the_trace(self):
        self.assertEqual(
            self.run_traced("no/such.json"),
            "alsike: cannot write the trace to no/such.json: No such file or directory\n",
        )
        self.assertRegex(
            self.run_traced("trace.json", "limit"), r"\Aalsike: cannot write .*: File too large\n\Z"
        )
        self.assertGreater(len(self.read_spans()), 10)

    def test_an_empty_setting_is_off(self):
        self.assertEqual(self.run_traced(""), "")
        self.assertEqual(list(self.folder.iterdir()), [])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
