#!/usr/bin/env python3
"""Stores benchmark runs as CSV medians, and writes the manual's tables from them.

The tables are laid out in benchmarks/tables.md.in, which describes its own fields.
Nothing is written unless every run and every table is sound.
"""

import argparse
import csv
import io
import json
import math
import re
import statistics
import sys
from collections import defaultdict
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

STORE = "docs/benchmarks"
LAYOUTS = "benchmarks/tables.md.in"
PAGES = ("docs/performance.md", "README.md")
KEY_COLUMNS = ["machine", "case", "contender"]
TIME, MEMORY = "microseconds", "mib"
MICROSECONDS = {"ns": 1e-3, "us": 1.0, "ms": 1e3, "s": 1e6}
# A table's name and body, in the layouts and in the pages alike.
TABLE = re.compile(r"<!-- table (\w+) -->\n((?:(?!<!--).)*)<!-- end -->", re.DOTALL)


class InputError(Exception):
    """A run, layout or page that cannot be published."""


class Figure(NamedTuple):
    machine: str
    value: float
    unit: str


Figures = dict[tuple[str, str], Figure]  # by case and contender


def checked(value: float, unit: str) -> float:
    if not math.isfinite(value) or (unit == TIME and value <= 0):
        raise ValueError(f"{value} {unit} is no measurement")
    return value


def convert(run: Path, processor: str | None) -> dict[str, str]:
    """The CSV medians of a Google Benchmark run, for each unit that it has."""
    samples: dict[str, dict[tuple[str, str], list[float]]] = {}
    try:
        report = json.loads(run.read_bytes())
        machine = report["context"].get("gpu", processor)
        for row in report["benchmarks"]:
            name = row["run_name"]
            if row.get("error_occurred"):
                raise InputError(f"{run}: {name} failed: {row.get('error_message')}")
            if row.get("skipped") or row.get("aggregate_name", "median") != "median":
                continue
            if "/" not in name:
                raise InputError(f"{run}: {name} is not named <case>/<contender>")
            case, contender = name.split("/")[:2]
            if MEMORY in row:
                unit, value = MEMORY, row[MEMORY]
            else:
                unit, value = TIME, row["real_time"] * MICROSECONDS[row["time_unit"]]
            by_name = samples.setdefault(unit, defaultdict(list))
            by_name[case, contender].append(checked(value, unit))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"{run}: not a Google Benchmark run: {error!r}") from error
    if not samples:
        raise InputError(f"{run}: the run has no results")
    if not machine:
        raise InputError(f"{run}: the run names no GPU, so give --processor")
    tables = {}
    for unit, by_name in samples.items():
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow([*KEY_COLUMNS, unit])
        for key, values in sorted(by_name.items()):
            writer.writerow([machine, *key, round(statistics.median(values), 4)])
        tables[unit] = text.getvalue()
    return tables


def convert_all(runs: Path, store: Path, processor: str | None) -> dict[Path, str]:
    """The CSV files that replace the stored ones, at the same paths as the runs."""
    files = {}
    for run in sorted(runs.rglob("*.json")):
        for unit, text in convert(run, processor).items():
            name = run.stem + ("_memory.csv" if unit == MEMORY else ".csv")
            files[(store / run.relative_to(runs)).with_name(name)] = text
    if not files:
        raise InputError(f"{runs}: not a folder with .json runs")
    return files


def read_figures(files: dict[Path, str], store: Path) -> Figures:
    """Every median. The cases of a subfolder get its name as a prefix."""
    figures: Figures = {}
    for path, text in sorted(files.items()):
        header, *rows = list(csv.reader(text.splitlines())) or [[]]
        if header not in ([*KEY_COLUMNS, TIME], [*KEY_COLUMNS, MEMORY]):
            continue  # other data, such as the sweep of errors
        for line, row in enumerate(rows, 2):
            try:
                machine, case, contender, number = row
                value = checked(float(number), header[-1])
            except ValueError as error:
                raise InputError(f"{path}:{line}: {error}") from error
            case = (path.parent.relative_to(store) / case).as_posix()
            if (case, contender) in figures:
                raise InputError(f"{path}:{line}: {case}.{contender} is stored twice")
            figures[case, contender] = Figure(machine, value, header[-1])
    return figures


class Fields:
    """Evaluates the {fields} of one table, in order."""

    def __init__(self, figures: Figures) -> None:
        self.figures = figures
        self.case = ""

    def figure(self, name: str) -> Figure:
        case, _, contender = name.rpartition(".")
        self.case = case or self.case
        if (self.case, contender) not in self.figures:
            raise InputError(f"no stored run has {self.case}.{contender}")
        return self.figures[self.case, contender]

    def ratio(self, top: str, bottom: str) -> float:
        if re.fullmatch(r"[\d.]+", top):
            return float(top) / self.figure(bottom).value
        ours = self.figure(top)
        machine, is_fixed, fixed = bottom.partition("=")
        if is_fixed:
            theirs = Figure(machine, float(fixed), TIME)
        else:
            theirs = self.figure(bottom)
        if theirs.machine not in ours.machine:
            raise InputError(f"{top} ran on {ours.machine}, and {bottom} on {theirs.machine}")
        return ours.value / theirs.value

    def worst(self, name: str) -> float:
        """The worst time for each element from this size up, over that at this size."""
        usual = self.figure(name).value
        family, _, size = self.case.rpartition("_")
        return max(
            (figure.value / usual) * (int(size) / int(match[1]))
            for (case, contender), figure in self.figures.items()
            if contender == name.rpartition(".")[2]
            and (match := re.fullmatch(re.escape(family) + r"_(\d+)", case))
            and int(match[1]) >= int(size)
        )

    def ratios(self, top: str, peer: str) -> list[float]:
        """The ratio to the peer in each case that matches the wildcard."""
        cases, _, ours = top.rpartition(".")
        found = [
            self.ratio(f"{case}.{ours}", peer)
            for case, contender in self.figures
            if contender == ours and fnmatchcase(case, cases)
        ]
        if not found:
            raise InputError(f"no stored run has {top}")
        return found

    def __call__(self, field: re.Match[str]) -> str:
        match field[1].split():
            case [name]:
                _, value, unit = self.figure(name)
                whole = unit == MEMORY or value >= 1000
                return f"{value:.{0 if whole else 1 if value >= 30 else 2}f}"
            case [top, "/", bottom]:
                ratio = self.ratio(top, bottom)
                return f"{ratio:.{0 if ratio >= 100 else 2}f}"
            case ["worst", name]:
                return f"{self.worst(name):.2f}"
            case ["median", top, "/", peer]:
                return f"{statistics.median(self.ratios(top, peer)):.2f}"
            case ["greatest", top, "/", peer]:
                return f"{max(self.ratios(top, peer)):.2f}"
            case ["machine", name]:
                return self.figure(name).machine
        raise InputError(f"{field[0]} is no field")


def read_marked(path: Path) -> str:
    text = path.read_text(encoding="utf-8")
    tables = len(TABLE.findall(text))
    if not tables == text.count("<!-- table") == text.count("<!-- end"):
        raise InputError(f"{path}: the <!-- table --> and <!-- end --> do not pair up")
    return text


def write_tables(root: Path, figures: Figures) -> dict[Path, str]:
    """The text of each page, with its tables filled in."""
    tables = {}
    for layout in TABLE.finditer(read_marked(root / LAYOUTS)):
        try:
            tables[layout[1]] = re.sub(r"\{(.*?)\}", Fields(figures), layout[0])
        except (InputError, ValueError, ZeroDivisionError) as error:
            raise InputError(f"{LAYOUTS}: table {layout[1]}: {error}") from error
    pages = {root / page: read_marked(root / page) for page in PAGES}
    shown = {name for text in pages.values() for name, _ in TABLE.findall(text)}
    if unmatched := sorted(shown ^ tables.keys()):
        raise InputError(f"table {unmatched[0]} needs both a layout and a page")
    return {path: TABLE.sub(lambda table: tables[table[1]], text) for path, text in pages.items()}


def changes(root: Path, runs: Path | None, processor: str | None) -> dict[Path, str]:
    """The files that are out of date, with their new text."""
    store = root / STORE
    stored = {path: path.read_text(encoding="utf-8") for path in store.rglob("*.csv")}
    fresh = convert_all(runs, store, processor) if runs else {}
    fresh |= write_tables(root, read_figures(stored | fresh, store))
    return {path: text for path, text in fresh.items() if not path.exists() or path.read_text(encoding="utf-8") != text}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("runs", nargs="?", type=Path, help="a folder of Google Benchmark JSON to store")
    add("--processor", help="the machine of the runs that name no GPU")
    add("--check", action="store_true", help="write nothing; fail if a file is stale")
    add("--root", type=Path, default=Path(__file__).parents[1], help="the repository")
    options = parser.parse_args()
    try:
        stale = changes(options.root, options.runs, options.processor)
        for path, text in stale.items():
            if options.check:
                print(f"publish.py: {path} is stale", file=sys.stderr)
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8")
                print(f"wrote {path}")
    except (InputError, OSError, UnicodeError) as error:
        print(f"publish.py: {error}", file=sys.stderr)
        return 2
    return 1 if options.check and stale else 0


if __name__ == "__main__":
    sys.exit(main())
