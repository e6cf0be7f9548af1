"""What every benchmark shares: its options, and how it saves a result."""

import argparse
import json
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from gritner.parallel import usable_cores

RESULTS = Path(__file__).parent / "results"


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the folder of data sets")
    return parser


def hardware() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = [line.split(":")[1].strip() for line in lines if line.startswith("model name")]
    int8 = "with" if any("vnni" in line for line in lines) else "without"
    cores = f"{usable_cores()} core{'s' if usable_cores() > 1 else ''}"
    return f"{names[0] if names else platform.processor()} {int8} VNNI, {cores}, no GPU"


def save(
    name: str, title: str, method: str, command: str, rows: list[dict[str, object]], machine: str = ""
) -> None:
    """Save one table of docs/results.md. A row's keys are the column headings, and its values are rounded."""
    table = {
        "title": title,
        "method": method,
        "command": command,
        "hardware": machine or hardware(),
        "rows": rows,
    }
    RESULTS.mkdir(exist_ok=True)
    (RESULTS / f"{name}.json").write_text(json.dumps(table, indent=1, ensure_ascii=False) + "\n", "utf-8")
    for row in rows:
        print(row)


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def run_measured(*arguments: object) -> tuple[float, float]:
    """The seconds and peak megabytes of a Python process with these arguments."""
    with tempfile.NamedTemporaryFile("r") as report:
        # GNU time, because a child of this large process would inherit its peak.
        command = ["time", "-f", "%e %M", "-o", report.name, sys.executable, *map(str, arguments)]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        seconds, kilobytes = map(float, report.read().split())
    return seconds, kilobytes / 1000
