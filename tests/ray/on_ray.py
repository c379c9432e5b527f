"""gpusort-ray on a real Ray. tests/ray/run starts this, in a network of its own."""

import contextlib
import json
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

from program import SORTER, ProgramTest

RAY = Path(sys.executable).with_name("ray")
DRIVER = (sys.executable, "-m", "gpusort_ray")
ADDRESS = "127.0.0.1:6379"
SORT = ("-k2n", "-s", "--header=1", "in")

# Stands in for gpusort-ext, to tell which node runs what, and to hold up or kill chosen tasks.
WATCHED_PROGRAM = """#!/bin/sh
echo "${NODE:-driver} gpus=$CUDA_VISIBLE_DEVICES $*" >> calls
case "$NODE $*" in
  "doomed "*--step=runs*)  # It is stopped with some of its runs written.
    "$SORTER" --run-size=1b --progress "$@" 2> progress &
    until [ -s progress ]; do sleep 0.01; done
    sleep 0.02; kill -STOP $!; touch held; sleep 600;;
  "head "*--part=?/7*) sleep 600;;
  "head "*--part=?/6*) until [ -e held ]; do sleep 0.1; done;;
esac
case "$*" in *"--step=merge --part=1/"*) mkdir killed 2>/dev/null && kill -9 $$;; esac
exec "$SORTER" "$@"
"""


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it has not happened in two minutes"
        time.sleep(0.1)


def output_of(driver):
    """Without Ray's warning that it has found no outside address."""
    return re.sub(
        r"(?m)^.*Failed to determine local IP.*\n", "", driver.communicate(timeout=200)[0]
    )


def kill_node(name):
    """Kills all processes of a node at once, as a power cut would."""
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if f"NODE={name}".encode() in (entry / "environ").read_bytes().split(b"\0"):
                os.kill(int(entry.name), signal.SIGKILL)


class OnRay(ProgramTest):
    def setUp(self):
        super().setUp()
        routes = Path("/proc/net/route").read_text().splitlines()[1:]
        self.assertEqual(routes, [], "start these tests with tests/ray/run")
        draw = random.Random(1)
        lines = (b"%x %d\n" % (draw.getrandbits(40), draw.getrandbits(9)) for _ in range(200_000))
        self.write("in", b"name number\n" + b"".join(lines))
        self.expected = self.sort(*SORT)
        self.write("watched", WATCHED_PROGRAM.encode())
        (self.folder / "watched").chmod(0o755)
        ray_folder = self.enterContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
        self.environment = os.environ | {"SORTER": str(SORTER), "RAY_TMPDIR": ray_folder}

    def start_node(self, name, *flags):
        # The nodes have Ray and gpusort-ext, and not gpusort-ray.
        environment = self.environment | {"NODE": name, "PYTHONPATH": "", "SPT_NOENV": "1"}
        usual = ("--node-ip-address=127.0.0.1", "--num-cpus=1", "--object-store-memory=80000000")
        flags = (*usual, *flags)
        self.addCleanup(kill_node, name)
        started = subprocess.run(
            [RAY, "start", "--disable-usage-stats", *flags], env=environment, capture_output=True
        )
        self.assertEqual(started.returncode, 0, started)

    def start_head(self, *flags):
        health = {"health_check_period_ms": 500, "health_check_initial_delay_ms": 0}
        flags += ("--head", "--include-dashboard=false", f"--system-config={json.dumps(health)}")
        self.start_node("head", *flags)

    def start_driver(self, *arguments):
        return subprocess.Popen(
            [*DRIVER, *SORT, "--work=work", "--program=./watched", *arguments],
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def drive(self, *arguments):
        with self.start_driver(*arguments) as driver:
            errors = output_of(driver)
        return driver.returncode, errors

    def tasks(self, step):
        """The node, the GPUs and the part of each call of a step."""
        calls = (line.split() for line in self.read("calls").decode().splitlines())
        return [
            (call[0], call[1], call[call.index(f"--step={step}") + 1].removeprefix("--part="))
            for call in calls
            if f"--step={step}" in call
        ]

    def test_two_nodes_of_which_one_is_killed(self):
        self.start_head()
        self.start_node("doomed", f"--address={ADDRESS}")
        flags = (f"--address={ADDRESS}", "--parts=6", "--slices=4", "--progress", "--stats=stats")
        with self.start_driver(*flags, "-oout") as driver:
            wait_until(lambda: (self.folder / "held").exists() or driver.poll() is not None)
            kill_node("doomed")
            errors = output_of(driver)
        self.assertEqual(driver.returncode, 0, errors)
        self.assertRegex(errors, r"\A(gpusort-ray: .*\n)+\Z")
        self.assertTrue(self.read("out") == self.expected)

        [lost] = (part for node, _, part in self.tasks("runs") if node == "doomed")
        on_head = sorted(part for node, _, part in self.tasks("runs") if node == "head")
        self.assertEqual(on_head, [f"{i}/6" for i in range(6)], lost)
        merged = sorted(part for _, _, part in self.tasks("merge"))
        self.assertEqual(merged, ["0/4", "1/4", "1/4", "2/4", "3/4"])
        for line in ("runs: 6 of 6", "merge: 4 of 4", "finish: 1 of 1"):
            self.assertIn(f"gpusort-ray: {line} tasks done\n", errors)
        stats = json.loads(self.read("stats"))
        self.assertEqual((stats["records_out"], stats["runs"]), (200_000, 6))

    def test_gpus_are_asked_for_and_failures_are_told(self):
        self.start_head("--num-gpus=1")  # Ray takes our word for it.
        status, errors = self.drive(f"--address={ADDRESS}", "-oout/", "--slices=2", "--retries=0")
        self.assertEqual(status, 2)
        self.assertRegex(errors, r"\Agpusort-ray: task merge 1/2: .*signal 9.*\n\Z")
        self.assertEqual(self.tasks("runs"), [("head", "gpus=0", "0/1")])

        plan = self.drive(f"--address={ADDRESS}", "-oout/", "--dry-run")[1]
        self.assertRegex(plan, r"(?s)1 parts and 2 slices, 1 at a time\n.* 1 host threads")
        self.assertEqual(self.drive(f"--address={ADDRESS}", "-oout/"), (0, ""))
        self.assertIn("--slices 2", self.drive("-oout/", "--slices=3")[1])
        self.assertEqual(len(self.tasks("runs")), 1)
        first, second = (self.read(f"out/part-0000{i}") for i in range(2))
        self.assertTrue(first + second.removeprefix(b"name number\n") == self.expected)

    def test_a_cluster_without_workers_is_asked_for_memory(self):
        (self.folder / "killed").mkdir()
        self.start_head("--num-cpus=0")
        with self.start_driver(f"--address={ADDRESS}", "-oout", "-S300M", "--progress") as driver:
            while "runs: 0 of 1" not in driver.stdout.readline():
                self.assertIsNone(driver.poll())
            self.start_node("small", f"--address={ADDRESS}", f"--memory={200 << 20}")
            self.start_node("large", f"--address={ADDRESS}", f"--memory={400 << 20}")
            errors = output_of(driver)
        self.assertEqual(driver.returncode, 0, errors)
        self.assertTrue(self.read("out") == self.expected)
        calls = [line for line in self.read("calls").decode().splitlines() if "status" not in line]
        self.assertEqual(len(calls), 3)
        for call in calls:
            self.assertRegex(call, rf"^large .* --buffer-size={300 << 20}b (?!.*-S)")

    def test_kills_by_the_memory_monitor_count_as_attempts(self):
        self.environment["RAY_memory_usage_threshold"] = "0.0001"
        self.start_head()
        status, errors = self.drive(f"--address={ADDRESS}", "-oout", "--parts=7", "--retries=1")
        self.assertEqual(status, 2)
        self.assertRegex(errors, r"gpusort-ray: task runs ./7: .*out of memory.*lower -S\n")

    def test_an_address_with_no_ray_is_refused_at_once(self):
        for address in (ADDRESS, f"ray://{ADDRESS}"):
            status, errors = self.drive(f"--address={address}", "-oout")
            self.assertEqual(status, 2)
            self.assertRegex(errors, rf"\Agpusort-ray: cannot reach Ray at {address}: .*\n\Z")

    def test_a_local_ray_skips_what_is_done(self):
        (self.folder / "killed").mkdir()
        for part in ("0/3", "2/3"):
            self.sort(*SORT, "-oout", "--work=work", "--step=runs", f"--part={part}")
        self.assertEqual(self.drive("-oout", "--address=local"), (0, ""))
        self.assertTrue(self.read("out") == self.expected)
        self.assertEqual([part for _, _, part in self.tasks("runs")], ["1/3"])
        self.assertEqual(self.drive("-oout"), (0, ""))
        self.assertEqual(len(self.tasks("runs")), 1)


if __name__ == "__main__":
    unittest.main()
