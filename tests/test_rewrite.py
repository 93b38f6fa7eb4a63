"""merge and cut, against the traces that they were made from."""
import random
import re
import shutil
import socket

import pytest

from support import NOTHING_LEFT, ROOT, assert_states_add_up
from trace_reader import EVENTS, HEADER, read_chunks, read_trace

RELEASED = ROOT / "tests" / "traces" / "format-1.xlens"


def rows(box, trace, table, *options, shift_ns=0):
    """In an order that does not depend on the file's, and without times that may be before it."""
    listed = box.json("query", trace, table, *options)
    for row in listed:
        row["time_ns"] += shift_ns
        row.pop("process_start_ns", None)
    return sorted(listed, key=lambda row: (row["time_ns"], str(row)))


@pytest.fixture
def recorded(box):
    box.compile("waits.c", "waits")
    box.shell(
        """
        mkdir secret-folder; cp waits secret-folder
        xlens start secret-session -o trace.xlens -e Latency+DISPATCHER+FileIO+Network+MEMINFO
        sleep 600 &
        xlens mark secret-mark
        secret-folder/waits chain; secret-folder/waits remote
        setpriv --reuid=54321 sh -c : secret-argument
        dd if=/dev/zero of=secret-folder/secret-file.secret bs=4k count=9 conv=fsync
        xlens mark end; xlens stop"""
    )
    return box


def test_cuts_answer_as_the_whole_does(recorded):
    box = recorded
    duration = box.info()["duration_ns"]
    chance = random.Random(1)
    for _ in range(3):
        start, end = sorted(chance.sample(range(1, duration), 2))
        span = ["--range", f"{start}ns", f"{end}ns"]
        box.run("xlens", "cut", "trace.xlens", *span, "-o", "cut.xlens")
        assert box.info("cut.xlens")["duration_ns"] == end - start
        for table in ["samples", "interrupts", "files", "disk", "marks"]:
            cut = rows(box, "cut.xlens", table, shift_ns=start)
            assert cut == rows(box, "trace.xlens", table, *span), table
        # No census meets a kernel thread here, so only a later event may tell what it was doing.
        for table, *by in [
            ("states", "--by=tid,state", "--where=tid<1000000000"),
            ("cpus", "--by=cpu,tid,state"),
        ]:
            cut, whole = (
                {tuple(row.values()) for row in box.json("query", trace, table, *by, *options)}
                for trace, options in [("cut.xlens", []), ("trace.xlens", span)]
            )
            assert cut == whole, table

    # Its pieces, put together again in any order.
    borders = [0, *sorted(chance.sample(range(1, duration), 2)), duration + 1]
    for piece, (start, end) in enumerate(zip(borders, borders[1:])):
        box.run(
            "xlens", "cut", "trace.xlens", "--range", f"{start}ns", f"{end}ns", "-o", str(piece)
        )
    box.run("xlens", "merge", "2", "0", "1", "-o", "joined.xlens")
    box.run("xperf", "-merge", "trace.xlens", "1", "trace.xlens", "twice.xlens", "-compress")
    for trace in ["joined.xlens", "twice.xlens"]:
        for table in ["samples", "marks", "processes", "threads", "images"]:
            assert rows(box, trace, table) == rows(box, "trace.xlens", table), (trace, table)
        assert box.json("why", trace, "--thread=ui") == box.json(
            "why", "trace.xlens", "--thread=ui"
        )

    box.run("xlens", "cut", "trace.xlens", "--process", "WAITS", "-o", "waits.xlens")
    assert {row["process"] for row in box.query("processes", trace="waits.xlens")} == {"waits"}
    assert rows(box, "waits.xlens", "samples", "--where=process=waits") == rows(
        box, "trace.xlens", "samples", "--where=process=waits"
    )
    assert_states_add_up(box, "waits.xlens")
    assert box.info("waits.xlens")["bytes"] < box.info()["bytes"] * 0.7


def test_scrub(recorded):
    box = recorded
    box.run("xlens", "cut", "trace.xlens", "--scrub", "-o", "clean.xlens")
    original, clean = (read_trace(box.folder / name)[1] for name in ["trace.xlens", "clean.xlens"])
    for events, is_clean in [(original, False), (clean, True)]:
        strings = {row["bytes"] for row in events["string"]}
        text = b"\n".join(strings)
        for secret in [b"secret", box.folder.name.encode(), b"127.0.0.1", b"/usr/"]:
            assert (secret not in text) == is_clean
        assert (socket.gethostname().encode() not in strings) == is_clean
        assert all(row["uid"] != 54321 for row in events["process_start"]) or not is_clean
    assert box.info("clean.xlens")["session"]["boot_id"] != box.info()["session"]["boot_id"]
    for table, by in [("samples", "process,stack"), ("states", "thread,state,reason,waker")]:
        after, before = (
            box.json("query", trace, table, "--by", by, "--where=process=waits")
            for trace in ["clean.xlens", "trace.xlens"]
        )
        assert after == before != []
    before, after = (
        box.json("query", trace, "files", "--by=file") for trace in ["trace.xlens", "clean.xlens"]
    )
    assert sorted(row["bytes"] for row in before) == sorted(row["bytes"] for row in after)


def test_names_that_a_cut_file_lacks_are_found_before_its_paths_go(box):
    box.compile("spin.c", "spin")
    box.record("./spin 100", "-e SysProf")
    path = box.folder / "trace.xlens"
    symbol = list(read_trace(path)[0]).index("symbol")
    data = bytearray(path.read_bytes())
    for offset, type_, kind, _, _ in read_chunks(path):
        if (type_, kind) == (EVENTS, symbol):
            data[offset + HEADER.size] ^= 0xFF
    path.write_bytes(data)
    assert "damaged" in box.run("xlens", "cut", path, "--scrub", "-o", "clean.xlens").stderr
    (box.folder / "spin").unlink()
    assert box.counts("function", trace="clean.xlens")["spinner"] > 50


def test_sessions_stop_into_one_trace_and_nothing_counts_twice(box):
    box.compile("spin.c", "spin")
    result = box.shell(
        """
        xperf -on SysProf -stackwalk Profile -start a -on SysProf+CSWITCH+DISPATCHER
        xperf -m both; ./spin 300
        xperf -stop a -stop -d user.etl && exit 1
        xperf -stop a -stop absent -d out.etl && exit 1
        xperf -stop a -stop -d out.etl"""
        + NOTHING_LEFT
    )
    assert result.stdout == "Merged Etl: out.etl\n"
    assert (
        "one of the inputs" in result.stderr and result.stderr.count("no session was stopped") == 2
    )
    assert box.marks("out.etl") == ["both"]
    for table, source in [("samples", "kernel.etl"), ("states", "user.etl")]:
        merged, own = (
            {
                str(row["stack"]): row["count"]
                for row in box.json("query", trace, table, "--where=process=spin", "--by=stack")
            }
            for trace in ["out.etl", source]
        )
        assert merged == own != {}
    assert len(box.query("processes", "process=spin", trace="out.etl")) == 1
    assert len(box.query("images", "process=spin", "module=spin", trace="out.etl")) == 1


def test_samples_with_stacks_win_over_more_that_are_bare(box):
    box.compile("spin.c", "spin")
    box.shell(
        """
        xlens start deep -e SysProf --interval 2ms
        xlens start bare -e SysProf --interval 500us --stacks none
        ./spin 200
        xlens stop deep bare -o both.xlens"""
    )
    both, deep, bare = (
        box.counts("function", "process=spin", trace=f"{name}.xlens")["spinner"]
        for name in ["both", "deep", "bare"]
    )
    assert both == deep < bare / 2


@pytest.mark.alone
def test_two_scopes_side_by_side(box):
    box.compile("spin.c", "spin")
    box.shell(
        """
        mkfifo go; exec 3<>go
        for name in left right; do
            cp spin $name
            taskset -c 0 sh -c "read line <&3; exec ./$name 200" &
            xlens start $name -p $! -e SysProf+CSWITCH
        done
        printf '\\n\\n' >&3; wait
        xlens stop left right -o both.xlens"""
    )
    for name in ["left", "right"]:
        for table, state in [("samples", []), ("cpus", ["--where=state=running"])]:
            [merged], [own] = (
                box.json("query", trace, table, f"--where=process={name}", "--by=process", *state)
                for trace in ["both.xlens", f"{name}.xlens"]
            )
            assert list(merged.values())[-1] == pytest.approx(list(own.values())[-1], rel=0.01)


def test_another_machines_trace_keeps_its_names(box):
    shutil.copy(RELEASED, box.folder / "released.xlens")
    box.record("python3 $BENCH/mixed.py 1", "-e SysProf")
    box.run("xlens", "merge", "trace.xlens", "released.xlens", "-o", "both.xlens")
    merged, here, there = (box.info(f"{name}.xlens") for name in ["both", "trace", "released"])
    starts = [info["session"]["start_unix_ns"] for info in (here, there)]
    assert merged["session"]["start_unix_ns"] == min(starts)
    assert merged["duration_ns"] - merged["paused_ns"] == here["duration_ns"] + there["duration_ns"]
    assert box.counts("function", trace="both.xlens") == box.counts("function") + box.counts(
        "function", trace="released.xlens"
    )
    assert box.counts("process", trace="both.xlens") == box.counts("process") + box.counts(
        "process", trace="released.xlens"
    )


def test_namespaces_whose_pids_clash(box):
    box.compile("spin.c", "spin")
    box.shell(
        """
        for name in left right; do
            cp spin $name
            XLENS_RUNTIME_DIR=run-$name unshare --pid --fork --mount-proc xlens record -e SysProf \\
                -o $name.xlens -- sh -c "touch $name.up
                    until test -e left.up -a -e right.up; do :; done; exec ./$name 200" &
        done; wait
        xlens merge left.xlens right.xlens -o trace.xlens"""
    )
    pids = sorted(row["pid"] for row in box.query("processes", "process~^(left|right)$"))
    assert pids[1] - pids[0] == 10_000_000
    for name in ["left", "right"]:
        assert box.counts("process")[name] == box.counts("process", trace=f"{name}.xlens")[name]


@pytest.mark.parametrize(
    "command, status, words",
    [
        ("xlens merge t other -o t", 2, "one of the inputs"),
        ("xlens merge other t -o ./link", 2, "one of the inputs"),
        ("xperf -merge t ./t", 2, "one of the inputs"),
        ("xlens cut t --scrub -o link", 2, "one of the inputs"),
        ("xlens merge t", 2, "-o FILE"),
        ("xlens merge t missing -o older", 1, "missing"),
        ("xlens merge t other -o older", 1, "not an xlens trace"),
        ("xlens cut t -o older", 2, "--range"),
        ("xlens cut t --range 1ms -o older", 2, "FROM TO"),
        ("xlens cut t --range 1h 2h -o older", 2, "none of the trace"),
        ("xlens cut t --range 2ms 1ms -o older", 2, "swap"),
        ("xlens cut t --process absent -o older", 2, "absent"),
    ],
)
def test_a_mistake_changes_no_file(box, command, status, words):
    result = box.shell(
        f"cp {RELEASED} t; ln t link; echo other >other; cp other older; {command}", status
    )
    assert re.fullmatch(f".*{words}.*\n", result.stderr)
    assert (box.folder / "t").read_bytes() == RELEASED.read_bytes()
    assert (box.folder / "older").read_text() == "other\n" and len(list(box.folder.iterdir())) == 4
