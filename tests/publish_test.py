"""Runs benchmarks/publish.py on a small repository with figures worked out by hand."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).parents[1] / "benchmarks/publish.py"
LAYOUTS = """\
<!-- table speed -->
| {dot.sumac} | {peer} | {sumac / peer} | {sumac / H100=50} | {5000 / sumac} |
| {scale_10.sumac} | {memory} | {worst scale_10.sumac} |
| {median survey_*.sumac / peer} | {greatest survey_*.sumac / peer} |
| {one_thread/dot.sumac} | {machine one_thread/dot.sumac} |
<!-- end -->
<!-- table headline -->
{machine dot.sumac}
<!-- end -->
"""
PAGE = "Before.\n<!-- table speed -->\n{}<!-- end -->\nAfter.\n"
# 12.5 / 40 = 0.3125, and the worst time for each element is (3000 / 20) / (100 / 10).
SPEED = """\
| 12.50 | 40.0 | 0.31 | 0.25 | 400 |
| 100.0 | 272 | 15.00 |
| 0.75 | 3.00 |
| 2500 | Xeon, 2 cores |
"""


def row(name: str, time: float, unit: str = "us", **more: object) -> dict[str, object]:
    return {
        "run_name": f"{name}/repeats:3",
        "real_time": time,
        "time_unit": unit,
    } | more


GPU_ROWS = [
    row("dot/sumac", 99, aggregate_name="mean"),
    row("dot/sumac", 12.5, aggregate_name="median"),
    *(row("dot/peer", time, "ns") for time in (90_000, 30_000, 40_000)),
    row("dot/absent", 0, skipped=True),
    *(row(f"survey_{peer}/sumac", 6) for peer in (8, 2, 60)),
    *(row(f"survey_{peer}/peer", peer) for peer in (8, 2, 60)),
    row("scale_5/sumac", 9000),
    row("scale_10/sumac", 100),
    row("scale_20/sumac", 3000),
    row("scale_40/sumac", 4000),
    row("scale_10/memory", 7, mib=272.0),
]


class Publish(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        self.write("benchmarks/tables.md.in", LAYOUTS)
        self.write("docs/performance.md", PAGE.format("old\n"))
        self.write("README.md", "<!-- table headline -->\n<!-- end -->\n")
        self.write("docs/benchmarks/error.csv", "condition,exact\n1e3,1e-17\n")
        self.write_run("gpu", GPU_ROWS, gpu="NVIDIA H100")
        self.write_run("one_thread/cpu", [row("dot/sumac", 2.5, "ms")])
        self.store = [str(self.root / "runs"), "--processor", "Xeon, 2 cores"]

    def write(self, name: str, text: str) -> None:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def write_run(self, name: str, rows: object, **context: str) -> None:
        run = {"context": context, "benchmarks": rows}
        self.write(f"runs/{name}.json", json.dumps(run))

    def files(self) -> dict[str, str]:
        paths = filter(Path.is_file, self.root.rglob("*"))
        return {str(path.relative_to(self.root)): path.read_text() for path in paths}

    def publish(self, *arguments: str, status: int = 0, says: str = "") -> None:
        """Expects that status and message, and no change to any file on a failure."""
        before = self.files()
        command = [sys.executable, str(SCRIPT), "--root", str(self.root), *arguments]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertIn(says, done.stderr)
        if status:
            self.assertEqual(self.files(), before)

    def test_runs_become_medians_and_tables(self) -> None:
        self.publish(*self.store)
        files = self.files()
        self.assertEqual(
            files["docs/benchmarks/gpu.csv"].splitlines()[:3],
            [
                "machine,case,contender,microseconds",
                "NVIDIA H100,dot,peer,40.0",
                "NVIDIA H100,dot,sumac,12.5",
            ],
        )
        self.assertEqual(
            files["docs/benchmarks/gpu_memory.csv"],
            "machine,case,contender,mib\nNVIDIA H100,scale_10,memory,272.0\n",
        )
        self.assertIn("docs/benchmarks/one_thread/cpu.csv", files)
        self.assertEqual(files["docs/performance.md"], PAGE.format(SPEED))
        self.assertIn("\nNVIDIA H100\n", files["README.md"])

    def test_check_fails_only_while_a_page_is_stale(self) -> None:
        self.publish(*self.store)
        self.publish("--check")
        self.write("docs/performance.md", PAGE.format(SPEED.replace("0.31", "0.13")))
        self.publish("--check", status=1, says="performance.md is stale")
        self.publish()
        self.assertEqual(self.files()["docs/performance.md"], PAGE.format(SPEED))

    def test_bad_runs_are_refused(self) -> None:
        failed = row("dot/sumac", 0, error_occurred=True, error_message="wrong result")
        for rows, says in [
            ([*GPU_ROWS, failed], "failed: wrong result"),
            ([row("dot/sumac", float("nan"))], "is no measurement"),
            ([row("dot/sumac", 1, "days")], "not a Google Benchmark run"),
            ([], "has no results"),
            (GPU_ROWS[:2], "table speed: no stored run has dot.peer"),
        ]:
            with self.subTest(says):
                self.write_run("gpu", rows, gpu="NVIDIA H100")
                self.publish(*self.store, status=2, says=says)
        self.write("runs/gpu.json", '{"context": {')
        self.publish(*self.store, status=2, says="gpu.json: not a Google Benchmark run")
        self.publish(str(self.root / "nowhere"), status=2, says="not a folder")

    def test_a_run_with_no_gpu_needs_its_processor(self) -> None:
        self.publish(self.store[0], status=2, says="give --processor")

    def test_a_fixed_figure_holds_only_on_its_machine(self) -> None:
        self.write_run("gpu", GPU_ROWS, gpu="NVIDIA H200")
        self.publish(*self.store, status=2, says="sumac ran on NVIDIA H200")

    def test_bad_medians_are_refused(self) -> None:
        for line, says in [
            ("A100,dot,sumac,3", "dot.sumac is stored twice"),
            ("A100,sum,sumac,fast", "more.csv:2"),
            ("A100,sum,sumac", "more.csv:2"),
        ]:
            with self.subTest(line):
                header = "machine,case,contender,microseconds"
                self.write("docs/benchmarks/more.csv", f"{header}\n{line}\n")
                self.publish(*self.store, status=2, says=says)

    def test_bad_markers_are_refused(self) -> None:
        for page, says in [
            ("<!-- table speed -->\nprose\n", "do not pair up"),
            ("prose\n", "table speed needs both a layout and a page"),
        ]:
            with self.subTest(says):
                self.write("docs/performance.md", page)
                self.publish(*self.store, status=2, says=says)


if __name__ == "__main__":
    unittest.main()
