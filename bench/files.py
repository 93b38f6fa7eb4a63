"""The figures of files, disks and faults."""
import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import strace
from figure import Figure
from guest import run_in_guest
from programs import WORKLOADS, build_workload, run
from scheduling import PERF_DATA, TRACE, XLENS, ask, medians, output_under

XLENS_FILES = f"{XLENS} -e FileIO --stacks FileOpEnd+HardFault"
PERF_CALLS = (
    f"perf record -q --no-bpf-event -o {PERF_DATA} -e raw_syscalls:sys_enter --call-graph dwarf"
)
STRACE = shlex.join(strace.COMMAND)
MEASURE = f"python3 {WORKLOADS}/measure.py"

INSERTS = 200
INSERT_ROUNDS = 15
CALL_ROUNDS = 7
CALLS = 100_000


def inserts() -> str:
    """The command, for a database that does not exist yet."""
    rows = "".join(f"insert into t values({i}, randomblob(100));\n" for i in range(INSERTS))
    Path("inserts.sql").write_text(f"create table t(a, b);\n{rows}")
    Path("db").unlink(missing_ok=True)
    return f"./sqlite3 {Path('db').resolve()} '.read inserts.sql'"


def cold_read() -> str:
    Path("cold").write_bytes(os.urandom(16 << 20))
    return "./io cold cold"


def prepare() -> None:
    build_workload("io")
    shutil.copy("/usr/bin/sqlite3", ".")  # a copy, so that it can be put out of memory


def exactness() -> Iterator[Figure]:
    prepare()
    for name, command in [("sqlite3", inserts), ("cold read", cold_read)]:
        output_under(f"{STRACE} -o strace.log", command())
        theirs = strace.count_calls(Path("strace.log"))
        run("./io", "evict", "sqlite3")
        *_, pid, faults = output_under(XLENS, f"{MEASURE} {command()}")
        process = ["--where", f"pid={pid}"]
        ours = strace.count_rows(ask("query", "files", "--by=file,call", *process))
        for measure, title in [("count", "calls on files"), ("bytes", "file bytes")]:
            ours_sum, theirs_sum = (
                sum(n for key, n in totals.items() if key[2] == measure)
                for totals in (ours, theirs)
            )
            yield Figure(
                f"{title}, {name}; strace",
                ours_sum,
                theirs_sum,
                "equal for each file and call",
                ours == theirs,
            )
        count = len(ask("query", "faults", *process))
        yield Figure(
            f"hard faults, {name}; getrusage", count, int(faults), "equal", count == int(faults)
        )

    output_under(XLENS, inserts())
    rows = ask("query", "disk", "--by=file")
    named = sum(
        row["bytes"] for row in rows if row["file"].startswith(("/", "(journal)", "(metadata)"))
    )
    percent = 100 * named / sum(row["bytes"] for row in rows)
    has_journal = any(row["file"].endswith("/db-journal") and row["bytes"] for row in rows)
    yield Figure(
        "disk bytes with a name or a true label, sqlite3 (%)",
        percent,
        None,
        "at least 95",
        percent >= 95 and has_journal,
    )


def insert_seconds(recorder: str) -> float:
    return float(output_under(recorder, f"{MEASURE} {inserts()}")[0])


def cost_to_sqlite() -> Iterator[Figure]:
    prepare()
    recorders = ["", XLENS_FILES, XLENS, PERF_CALLS]
    bare, ours, default, perf = medians(
        [[insert_seconds(recorder) for recorder in recorders] for _ in range(INSERT_ROUNDS)]
    )
    traced = insert_seconds(f"{STRACE} -f -k -o /dev/null")
    for name, seconds, theirs in [
        ("file stacks; perf", ours, perf),
        ("file stacks; strace -k", ours, traced),
        ("the default events", default, None),
    ]:
        yield Figure(
            f"sqlite3's time over its untraced time, with {name}",
            seconds / bare,
            theirs and theirs / bare,
            "at most 1.3",
            seconds / bare <= 1.3,
        )


def call_ns(recorder: str) -> list[float]:
    return [float(word) for word in output_under(recorder, f"./io time {CALLS}")]


def untraced_call_ns() -> list[float]:
    """While a session records only a process that is idle."""
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as idle:
        run("xlens", "start", "-o", TRACE, "-p", str(idle.pid))
        times = call_ns("")
        run("xlens", "stop")
    return times


def cost_of_a_call() -> Iterator[Figure]:
    prepare()
    perf_without_stacks = (
        PERF_CALLS.removesuffix(" --call-graph dwarf") + " -e raw_syscalls:sys_exit"
    )
    recorders = [
        "",
        XLENS_FILES,
        PERF_CALLS,
        f"{XLENS} -e FileIO --stacks none",
        perf_without_stacks,
    ]
    rounds = [
        [ns for recorder in recorders for ns in call_ns(recorder)] + untraced_call_ns()
        for _ in range(CALL_ROUNDS)
    ]
    times = medians(rounds)
    reads, others = ([ns - times[kind] for ns in times[2 + kind :: 2]] for kind in (0, 1))
    yield Figure("time added to a traced read, with stacks (ns); perf", reads[0], reads[1])
    yield Figure("time added to a traced read, without stacks (ns); perf", reads[2], reads[3])
    yield Figure("time added to a traced call that uses no file (ns)", others[0], None)
    yield Figure("time added to an untraced process's read (ns)", reads[4], None)
    yield Figure("time added to an untraced call that uses no file (ns)", others[4], None)


def disk_totals() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(dir=".") as folder:
        out = run_in_guest(Path(folder).resolve(), WORKLOADS / "fio.sh", [Path("/usr/bin/fio")])
        before, after = (line.split() for line in (out / "diskstats").read_text().splitlines())
        shutil.copy(out / "fio.xlens", TRACE)
    ours = {
        row["op"]: row["bytes"] for row in ask("query", "disk", "--by=op", "--where=disk=nvme1n1")
    }
    for op, sectors_at in [("read", 5), ("write", 9)]:
        theirs = 512 * (int(after[sectors_at]) - int(before[sectors_at]))
        yield Figure(
            f"disk bytes under fio, {op}; /proc/diskstats",
            ours[op],
            theirs,
            "within 1%",
            abs(ours[op] - theirs) <= theirs / 100,
        )
