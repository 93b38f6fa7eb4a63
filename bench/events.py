"""A program's own events: what one costs, and how many a session keeps, beside LTTng-UST."""
import re
import statistics
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from figure import Figure
from flight import answer
from programs import LIBXLENS, WORKLOADS, run

BURSTS = 21
BURST_EVENTS = 500_000
STACK_BURST_EVENTS = 20_000
DISABLED_EVENTS = 200_000_000
RATE_SECONDS = 5
RATE_EVENTS = 2 * 2_000_000 * RATE_SECONDS


def build() -> None:
    command = ["gcc", "-O2", "-pthread", f"-I{WORKLOADS}", str(WORKLOADS / "events.c")]
    run(*command, "-o", "ours", *LIBXLENS)
    run(*command, "-o", "theirs", "-DPEER", "-llttng-ust", "-llttng-ust-common", "-ldl")


@contextmanager
def own_lttng_folders() -> Iterator[None]:
    """Where programs and daemons find each other, so that ours meet no others."""
    folders = ["/run", "/dev/shm"]
    for folder in folders:
        run("mount", "-t", "tmpfs", "none", folder)
    yield
    run("umount", "--lazy", *folders)


@contextmanager
def lttng_session() -> Iterator[None]:
    """It gets 128 MB, as xlens does."""
    command = ["lttng-sessiond", "--no-kernel", "--quiet"]
    with own_lttng_folders(), subprocess.Popen(command) as daemon:
        try:
            while not Path("/run/lttng/client-lttng-sessiond").exists() and daemon.poll() is None:
                time.sleep(0.05)
            time.sleep(0.5)
            run(*"lttng --no-sessiond create bench --output lttng-trace".split())
            run(*"lttng enable-channel -u events --subbuf-size 4M --num-subbuf 16".split())
            run(*"lttng enable-event -u -c events bench:tick".split())
            run("lttng", "start")
            yield
            run("lttng", "destroy")
        finally:
            daemon.terminate()


def events_in_lttngs_trace() -> int:
    counted = run(*"babeltrace2 lttng-trace -c sink.utils.counter -p step=+0".split())
    run("rm", "-r", "lttng-trace")
    return int(re.findall(r"(\d+) Event messages?", counted)[-1])


def events_in(trace: str) -> int:
    return sum(row["count"] for row in answer("query", trace, "events", "--by=event"))


def median_ns(*command: str) -> float:
    return statistics.median(map(float, run(*command).split()))


def cost_of_an_event() -> Iterator[Figure]:
    build()
    idle = ["time", "7", str(DISABLED_EVENTS)]
    with own_lttng_folders():
        ours, theirs = median_ns("./ours", *idle), median_ns("./theirs", *idle)
    yield Figure("an event that is disabled (ns)", ours, theirs, "at most 1", ours <= 1)

    bursts = ["time", str(BURSTS), str(BURST_EVENTS)]
    ours = median_ns(*"xlens record -e bench -o events.xlens -- ./ours".split(), *bursts)
    with lttng_session():
        theirs = median_ns("./theirs", *bursts)
    # One that is dropped costs less.
    assert events_in("events.xlens") == events_in_lttngs_trace() == BURSTS * BURST_EVENTS
    yield Figure("one that is enabled (ns)", ours, theirs, "ratio 0.4", ours <= 0.4 * theirs)

    bursts = ["time", str(BURSTS), str(STACK_BURST_EVENTS)]
    ours = median_ns(*"xlens record -e bench:stack -o events.xlens -- ./ours".split(), *bursts)
    whole = answer("query", "events.xlens", "events", "--by=event", "--where=stack_end=whole")
    assert whole[0]["count"] == BURSTS * STACK_BURST_EVENTS
    yield Figure("one with its whole stack (ns)", ours, None)


def sustained_rate() -> Iterator[Figure]:
    build()
    command = ["rate", str(RATE_SECONDS * 1000)]
    ours = run(*"xlens record -e bench -o events.xlens -- ./ours".split(), *command)
    with lttng_session():
        theirs = run("./theirs", *command)
    our_rate, their_rate = (
        RATE_EVENTS / 2e6 / max(map(float, seconds.split())) for seconds in (ours, theirs)
    )
    yield Figure(
        "million events a second from each of two threads",
        our_rate,
        their_rate,
        "2",
        our_rate >= 1.99,
    )
    lost = RATE_EVENTS - events_in("events.xlens")
    yield Figure("of those, lost", lost, RATE_EVENTS - events_in_lttngs_trace(), "0", lost == 0)
    yield Figure("bytes for each", Path("events.xlens").stat().st_size / RATE_EVENTS, None)
