"""A program's own events: libxlens, the sessions that enable its providers, and their analysis."""
import os
import shutil
import subprocess
from collections import defaultdict

import pytest

from support import (
    AS_NOBODY,
    BUILDS,
    FIND_RECORDER,
    LIBXLENS,
    NOTHING_LEFT,
    ROOT,
    compile_workload,
    functions,
    prose,
)

MS = 1_000_000
AWAIT_READY = "until test -e ready; do sleep 0.02; done"


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("logger") / "logger"
    compile_workload("logger.c", path, *LIBXLENS)
    return path


@pytest.fixture
def box(box, program):
    shutil.copy(program, box.folder)
    shutil.copy(BUILDS["optimised"] / "libxlens.so", box.folder)
    return box


def names(box, trace="trace.xlens"):
    return [row["event"] for row in box.query("events", trace=trace)]


def counted(box, trace="trace.xlens"):
    """The numbers that each counter logged, in their order."""
    numbers = defaultdict(list)
    for row in box.query("events", "event=Count", trace=trace):
        numbers[row["fields"]["by"]].append(row["fields"]["i"])
    return numbers


def test_every_type_of_field_and_its_analysis(box):
    result = box.record("./logger types sizes", "-e logger+01234567-89AB-cdef-0123-456789abcdef")
    os.remove(box.folder / "logger")
    fields = {row["event"]: row["fields"] for row in box.query("events")}
    assert fields == {
        "Bare": {},
        "Scalars": {
            "least": str(-(2**63)),
            "most": str(2**64 - 1),
            "yes": True,
            "where": "0xbeef",
            "real": 0.1,
            "text": 'naïve, "=1"\n',
            "none": "",
            "part": "abc",
            "bytes": "0001ff",
            "guid": "01020304-0506-0708-090a-0b0c0d0e0f10",
        },
        "Arrays": {
            "numbers": [-1, 0, 300],
            "words": ["a", "", "c d"],
            "reals": [0.5, -2],
            "empty": [],
        },
        "Secret": {"password": "hunter2", "tries": 3},
        "Largest": {"text": "x" * 65534},
    }
    assert [(row["kind"], row["lost"]) for row in box.query("losses")] == [("oversized", 2)]
    assert "over 65,535 bytes" in prose(result.stderr)
    assert [row["event"] for row in box.query("events", "fields.tries>2")] == ["Secret"]

    box.run("xlens", "cut", "trace.xlens", "--scrub", "-o", "clean.xlens")
    [secret] = box.query("events", "fields.tries=3", trace="clean.xlens")
    assert secret["fields"]["password"] != "hunter2"
    assert "hunter2" not in box.run("xperf", "-i", "clean.xlens", "-tle").stdout
    assert "hunter2" in box.run("xperf", "-i", "trace.xlens", "-tle").stdout


def test_eight_sessions_each_have_their_filter(box):
    everything = ["error-1", "info-2", "verbose-4", "warning"]
    wanted = {
        "Logger": everything,
        "Logger:0x1": ["error-1", "warning"],
        "Logger:0x6": ["info-2", "verbose-4", "warning"],
        "Logger::2": ["error-1"],
        "Logger:0x6:4": ["info-2", "warning"],
        "Other": ["other"],
        "Other+Logger::3": ["error-1", "warning", "other"],
        "Logger:::stack": everything,
    }
    starts = "\n".join(f"xlens start s{i} -e {spec} &" for i, spec in enumerate(wanted))
    result = box.shell(
        f"""
        ./logger wait levels & program=$!
        {AWAIT_READY}
        {starts}
        wait $(jobs -p | grep -vx $program)
        xlens start ninth -e Logger
        touch go; wait $program
        xperf -stopall"""
        + NOTHING_LEFT
    )
    assert {spec: names(box, f"s{i}.xlens") for i, spec in enumerate(wanted)} == wanted
    assert {row["stack_end"] for row in box.query("events", trace="s0.xlens")} == {"none"}
    assert {row["stack_end"] for row in box.query("events", trace="s7.xlens")} == {"whole"}
    assert names(box, "ninth.xlens") == [] and "8 other sessions" in prose(result.stderr)


def test_a_session_that_starts_first_loses_nothing(box):
    """Each program logs as soon as it has registered, and is gone at once."""
    result = box.shell(
        f"""
        xlens start -e Logger+Microsoft-Windows-Win32k
        ./logger 3 count
        {AS_NOBODY} ./logger 3 count
        unshare --user --map-root-user --pid --fork --mount --net --ipc --time --monotonic 99999 \
            sh -c 'mount -t tmpfs none /run; mount -t tmpfs none /proc
                   LD_LIBRARY_PATH=. ./logger 3 count'
        ./logger 3 crash || true
        xlens mark end
        xlens stop"""
    )
    assert counted(box) == {"main": [0, 1, 2] * 3, "doomed": [0, 1, 2]}
    events = box.query("events")
    lives = {row["pid"]: row for row in box.query("processes", "process=logger")}
    assert len(lives) == 4 and all(row["tid"] == row["pid"] for row in events)
    for row in events:
        assert 0 < row["time_ns"] - lives[row["pid"]]["time_ns"] < lives[row["pid"]]["duration_ns"]
    assert "Microsoft-Windows-Win32k" in result.stderr


def test_threads_a_fork_and_signals(box):
    result = box.record("./logger 10000 crowd", "-e Logger")
    assert counted(box) == {by: list(range(10000)) for by in ["main", "first", "second", "child"]}
    signals = [row["fields"]["i"] for row in box.query("events", "event=Signal")]
    assert signals and sorted(signals) == list(range(int(result.stdout)))
    threads = box.json("query", "trace.xlens", "events", "--where=event=Count", "--by=pid,tid")
    assert len({row["pid"] for row in threads}) == 2 and len(threads) == 4


def test_logging_makes_no_system_call_and_no_thread(box):
    box.record("strace -f -o calls ./logger 20000 count", "-e Logger:stack")
    calls = (box.folder / "calls").read_text()
    assert len(calls.splitlines()) < 200 and "clone" not in calls
    assert box.json("query", "trace.xlens", "events", "--by=event")[0]["count"] == 20000


def test_stacks(box):
    box.record("./logger stacks", "-e Logger:stack")
    events = box.query("events")
    stacks = {row["event"]: functions(row) for row in events}
    assert {row["stack_end"] for row in events} == {"whole"}
    assert stacks["Deep"][-103:] == ["main", "log_stacks"] + ["descend"] * 101
    assert stacks["Thread"][-2:] == ["start_thread", "in_a_thread"]
    assert stacks["Handler"][-1] == "handler" and "log_stacks" in stacks["Handler"]
    assert stacks["Coroutine"][-1] == "coroutine"


def test_a_full_buffer_counts_its_losses(box):
    box.shell(
        f"""
        xlens start -e Logger --buffer-size 1M
        ./logger wait 100000 count &
        {AWAIT_READY}
        {FIND_RECORDER}
        kill -STOP $recorder; touch go; wait $!; kill -CONT $recorder
        xlens stop"""
    )
    kept = counted(box)["main"]
    assert kept == sorted(set(kept)) and 1000 < len(kept) < 100000
    assert len(kept) + box.info()["lost_events"] == 100000


def test_a_program_that_writes_over_its_buffer_spoils_only_its_own(box):
    box.shell(
        """
        xlens start -e Logger:stack
        taskset -c 0 ./logger 5 scribble
        ./logger 100 count
        xlens stop"""
    )
    assert box.info()["complete"]
    assert counted(box)["main"] == list(range(100))
    box.run("xperf", "-i", "trace.xlens", "-tle", "-o", "dump.csv")


def test_callbacks_and_a_filter_changed_in_place(box):
    result = box.shell(
        f"""
        ./logger serve levels > calls &
        {AWAIT_READY}
        heard() {{ until test $(wc -l < calls) = $1; do sleep 0.02; done; }}
        xperf -start own -on Logger:0x3:4; heard 1
        xperf -capturestate own Logger:0x1:5; heard 2
        xperf -update own -on Logger:0x2:5; heard 3
        xperf -stop own -d trace.xlens; wait $!
        cat calls"""
    )
    assert result.stdout.splitlines()[-4:] == ["1 4 0x3", "2 5 0x1", "1 5 0x2", "0 0 0"]
    assert names(box) == ["State"]


def test_a_pause_holds_for_them(box):
    box.record("./logger pause", "-e Logger")
    assert names(box) == ["Before", "After"]


def test_regions(box):
    box.record("./logger regions", "-e Logger+CSWITCH+DISPATCHER --stacks CSwitch")
    job, *frames, endless = box.query("regions")
    assert job["region"] == "Job" and job["stop_tid"] != job["tid"] and job["activity_id"]
    assert job["duration_ns"] >= 20 * MS and job["stop_fields"] == {"status": 7}
    assert [row["fields"]["frame"] for row in frames] == list(range(10))
    assert (endless["region"], endless["ended"]) == ("Endless", False)

    durations = sorted(row["duration_ns"] for row in frames)
    summary = box.json("report", "trace.xlens", "regions")[0]
    assert [summary[column] for column in ["region", "count", "p50_ns", "p90_ns", "max_ns"]] == [
        "Frame",
        10,
        durations[4],
        durations[8],
        frames[6]["duration_ns"],
    ]
    inside = box.json("query", "trace.xlens", "events", "--where=event=Drawn", "--range=Frame#3")
    assert [row["fields"] for row in inside] == [{"frame": 2}]
    answer = box.json("why", "trace.xlens", "--region", "Frame")
    assert "dawdle" in functions(answer["chain"][0])
    assert "Frame" in box.run("xlens", "why", "trace.xlens", "--region=Fram", status=2).stderr

    box.run("xlens", "cut", "trace.xlens", "--range=Frame#7", "-o", "part.xlens")
    [part] = box.query("regions", trace="part.xlens")
    assert (part["fields"], part["ended"]) == ({"frame": 6}, True)


def test_an_event_and_a_long_region_fire_triggers(box):
    box.record(
        "./logger regions levels",
        "-e Logger+CSWITCH+DISPATCHER --save-on-region frame:250ms --save-on-event Logger:warning"
        " --save-after 0s --save-spacing 0s",
    )
    saves = sorted(path.name for path in box.folder.glob("trace-*"))
    assert saves == ["trace-event-1.xlens", "trace-region-1.xlens"]
    assert "warning" in names(box, saves[0])
    assert box.json("why", saves[1])["chain"][0]["thread"] == "logger"


def test_the_example_builds_with_pkg_config_as_c_and_cpp(box):
    found = {"PKG_CONFIG_PATH": str(BUILDS["optimised"] / "meson-uninstalled")}
    flags = subprocess.check_output(
        ["pkg-config", "--cflags", "--libs", "xlens"], env=os.environ | found, text=True
    ).split()
    strict = ["-Wall", "-Wpedantic", "-Werror", "-D_DEFAULT_SOURCE", "-Wl,-rpath,$ORIGIN"]
    for compiler in [["gcc", "-std=c99"], ["g++", "-std=c++11", "-xc++"]]:
        box.run(*compiler, *strict, ROOT / "examples" / "orders.c", *flags, "-o", compiler[0])
    box.record("sh -c './gcc 6; ./g++ 3'", "-e Shop")
    groups = box.json("query", "trace.xlens", "regions", "--by=process,fields.item")
    assert {(row["process"], row["fields.item"]): row["count"] for row in groups} == {
        (process, item): count
        for process, count in [("gcc", 2), ("g++", 1)]
        for item in ["tea", "coffee", "cocoa"]
    }
