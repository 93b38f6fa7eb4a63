"""The figures of CPU sampling."""
import os
import signal
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator

from figure import Figure
from profilers import Perf, Profiler, Xlens
from programs import (
    GCC_BUILD,
    REAL_PROGRAMS,
    build_workload,
    cpu_seconds,
    megabytes_beyond_buffers,
    python_for,
    seconds_to_run,
)

ROUNDS = 3
WARM_UP_SECONDS = 3
MEASURED_SECONDS = 5


def side_by_side(measure: Callable[[Profiler], list[float]]) -> list[tuple[float, float]]:
    """The medians of each of `measure`'s results, from runs that take turns."""
    rounds = [(measure(Xlens()), measure(Perf())) for _ in range(ROUNDS)]
    return [
        (
            statistics.median(ours[i] for ours, _ in rounds),
            statistics.median(theirs[i] for _, theirs in rounds),
        )
        for i in range(len(rounds[0][0]))
    ]


def whole_stacks() -> Iterator[Figure]:
    for name, command in REAL_PROGRAMS.items():

        def measure(profiler: Profiler) -> list[float]:
            profiler.record(command)
            ends = profiler.stack_ends()
            return [100 * ends["whole"] / (ends["whole"] + ends["cut"])]

        [(ours, theirs)] = side_by_side(measure)
        yield Figure(f"whole stacks, {name} (%)", ours, theirs, "at least 99", ours >= 99)


def split() -> Iterator[Figure]:
    build_workload("split")

    def measure(profiler: Profiler) -> list[float]:
        profiler.record("./split 3000")
        counts = profiler.functions()
        return [
            max(
                abs(100 * counts[name] / counts.total() - percent)
                for name, percent in [("sixty", 60), ("thirty", 30), ("ten", 10)]
            )
        ]

    [(ours, theirs)] = side_by_side(measure)
    yield Figure("worst error in a 60/30/10 split (points)", ours, theirs, "at most 2", ours <= 2)


def size() -> Iterator[Figure]:
    def measure(profiler: Profiler) -> list[float]:
        profiler.record(python_for(10))
        return [os.path.getsize(profiler.trace) / profiler.functions().total()]

    [(ours, theirs)] = side_by_side(measure)
    yield Figure("bytes a sample, 10 s of python3", ours, theirs, "at most 40", ours <= 40)


def cost() -> Iterator[Figure]:
    for name, command in [("python3", python_for(60)), ("gcc", GCC_BUILD)]:

        def measure(profiler: Profiler) -> list[float]:
            """One core is kept busy by a shell that was running before the recorder."""
            script = f"read go; while :; do {command}; done"
            shell = subprocess.Popen(
                ["sh", "-c", script], stdin=subprocess.PIPE, start_new_session=True
            )
            began = time.perf_counter()
            recorder = profiler.attach(shell.pid)
            start_seconds = time.perf_counter() - began
            assert shell.stdin
            shell.stdin.close()
            time.sleep(WARM_UP_SECONDS)
            before = cpu_seconds(recorder)
            time.sleep(MEASURED_SECONDS)
            os.killpg(shell.pid, signal.SIGSTOP)
            cpu_percent = 100 * (cpu_seconds(recorder) - before) / MEASURED_SECONDS
            megabytes = megabytes_beyond_buffers(recorder)
            began = time.perf_counter()
            profiler.stop()
            stop_seconds = time.perf_counter() - began
            os.killpg(shell.pid, signal.SIGKILL)
            shell.wait()
            return [cpu_percent, megabytes, start_seconds, stop_seconds]

        limits = [
            ("recorder's CPU once warm, {} (% of a core)", 2),
            ("recorder's memory beyond buffers, {} (MB)", 150),
            ("time to start, {} (s)", 1),
            ("time to stop, {} (s)", 2),
        ]
        for (label, limit), (ours, theirs) in zip(limits, side_by_side(measure)):
            yield Figure(label.format(name), ours, theirs, f"at most {limit}", ours <= limit)


def report() -> Iterator[Figure]:
    def measure(profiler: Profiler) -> list[float]:
        profiler.record(GCC_BUILD)
        return [seconds_to_run(*profiler.report_command())]

    [(ours, theirs)] = side_by_side(measure)
    yield Figure("time to report, gcc (s)", ours, theirs, "ratio at most 0.2", ours <= theirs / 5)
