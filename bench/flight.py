"""The flight recorder: how much a ring holds, its memory, pauses and triggers."""
import json
import os
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from figure import Figure
from programs import LIBXLENS, WORKLOADS, build_workload, megabytes_beyond_buffers, run

RING_SECONDS = 150
BUILD_SECONDS = 600
BUILD_PROCESSES = 50_000
STALLS = 20
WINDOWS = 9


def answer(*arguments: str) -> Any:
    return json.loads(run("xlens", *arguments, "--format", "json"))


def count(trace: str, table: str, *conditions: str) -> int:
    where = [f"--where={condition}" for condition in conditions]
    return sum(row["count"] for row in answer("query", trace, table, "--by=process", *where))


def seconds_in_perfs_ring() -> float:
    """With two CPUs, each has 8 MB. Its samples copy their stacks, and its switches walk them."""
    run(
        *"perf record -o perf.data --overwrite -m 8M".split(),
        *("-e", "cpu-clock/period=1000000,call-graph=dwarf/"),
        *("-e", "sched:sched_switch/call-graph=fp/", "-e", "sched:sched_waking/call-graph=fp/"),
        *"-- ./steady 10".split(),
    )
    listed = run(*"perf script -i perf.data -F time -G".split())
    times = [float(line.strip(" :")) for line in listed.splitlines() if line.strip()]
    return max(times) - min(times)


def ring_length() -> Iterator[Figure]:
    build_workload("steady")
    run(*f"xlens record --ring 16M -o ring.xlens -- ./steady {RING_SECONDS}".split())
    seconds = answer("info", "ring.xlens")["duration_ns"] / 1e9
    yield Figure(
        "seconds in a 16 MB ring", seconds, seconds_in_perfs_ring(), "at least 60", seconds >= 60
    )
    switches = count("ring.xlens", "switches") / seconds
    samples = count("ring.xlens", "samples") / seconds
    yield Figure("switches a second in it", switches, None, "at least 9,900", switches >= 9900)
    yield Figure("samples a second in it", samples, None, "at least 1,900", samples >= 1900)


def megabytes_with_ring(pid: int) -> float:
    """The ring is a file in memory, which no mapping shows."""
    blocks = 0
    for fd in Path(f"/proc/{pid}/fd").iterdir():
        with suppress(FileNotFoundError):  # it has been closed meanwhile
            if "xlens-ring" in os.readlink(fd):
                blocks = fd.stat().st_blocks
    return megabytes_beyond_buffers(pid) + blocks / 2048


def memory_over_a_build() -> Iterator[Figure]:
    sessions: dict[str, list[str]] = {"16 MB ring": ["--ring", "16M"], "file": []}
    for name, options in sessions.items():
        run("xlens", "start", name, *options)
    recorders = {session["name"]: session["pid"] for session in answer("sessions")}
    readings: dict[str, list[float]] = {name: [] for name in sessions}
    command = ["sh", str(WORKLOADS / "rebuild.sh"), str(BUILD_SECONDS), str(BUILD_PROCESSES)]
    with subprocess.Popen(command) as build:
        while build.poll() is None:
            for name, pid in recorders.items():
                readings[name].append(megabytes_with_ring(pid))
            time.sleep(5)
    run("xlens", "stop", *sessions)
    processes = count("file.xlens", "processes")
    yield Figure("processes in the build", processes, None, "50,000", processes >= BUILD_PROCESSES)
    for name, values in readings.items():
        fifth = len(values) // 5
        middle = statistics.median(values[2 * fifth : 3 * fifth])
        last = statistics.median(values[-fifth:])
        growth = 100 * (last / middle - 1)
        yield Figure(f"recorder's memory at its end, {name} (MB)", last, None)
        yield Figure(f"growth since its middle, {name} (%)", growth, None, "at most 5", growth <= 5)


def pauses() -> Iterator[Figure]:
    build_workload("measured", *LIBXLENS)
    lines = run(*"xlens record -o pause.xlens -- ./measured time".split()).splitlines()
    for column, name in enumerate(["xlens_pause()", "xlens_resume()"]):
        first, *later = (int(line.split()[column]) / 1000 for line in lines)
        typical, slow = statistics.median(later), statistics.quantiles(later, n=100)[-1]
        yield Figure(f"{name}, median (us)", typical, None, "under 300", typical < 300)
        yield Figure(f"{name}, 99th percentile (us)", slow, None, "under 300", slow < 300)
        if column == 0:
            yield Figure("a program's first call, which connects (us)", first, None)
    errors = []
    for _ in range(WINDOWS):
        run(*"xlens record --paused -o window.xlens -- ./measured window".split())
        errors.append(abs(count("window.xlens", "samples") - 500))
    yield Figure(
        "worst error in a 500 ms window (samples)", max(errors), None, "at most 5", max(errors) <= 5
    )


def is_planted_stall(trace: Path) -> bool:
    why = answer("why", str(trace))
    threads = [link["thread"] for link in why["chain"]]
    return threads == ["ui", "loader"] and bool(195e6 < why["duration_ns"] < 215e6)


def stalls() -> Iterator[Figure]:
    build_workload("frames")
    run(
        *"xlens record -o frames.xlens --ring 16M --save-on-stall ui:100ms".split(),
        *"--save-after 300ms --save-spacing 500ms --max-saves 100".split(),
        *f"-- ./frames {STALLS} 700".split(),
    )
    saved = list(Path().glob("frames-stall-*.xlens"))
    caught = sum(map(is_planted_stall, saved))
    is_met = caught == len(saved) == STALLS
    yield Figure("planted 200 ms stalls saved and explained", caught, None, f"all {STALLS}", is_met)
