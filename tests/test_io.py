"""File operations, disk transfers, faults, calls and counters, recorded for real."""
import csv
import io
import re

import pytest

import io_checks
import strace
from io_checks import MB
from support import functions, prose

EVERYTHING = "-e Latency+DISPATCHER+FileIO+Network+VIRT_ALLOC+ALL_FAULTS --check-stacks"
STACKS = "--stacks FileOpEnd+HardFault+DiskWriteInit+VirtualAlloc+NetworkIO+PagefaultDemandZero"


@pytest.mark.alone
def test_io_of_known_amounts(box):
    io_checks.record_script(box, f"xlens record {EVERYTHING} {STACKS} -- sh io.sh")
    folder = str(box.folder)
    io_checks.check_forms(box, "trace.xlens", f"{folder}/forms")
    io_checks.check_disk_traffic(box, "trace.xlens", folder)
    io_checks.check_cold_read(box, "trace.xlens", folder)
    io_checks.check_network(box, "trace.xlens")
    io_checks.check_allocations(box, "trace.xlens")

    [address] = io_checks.numbers(box, "reserved.txt")
    touched = box.query(
        "all_faults", "stack=allocate", f"address>={address:#x}", f"address<{address + 32 * MB:#x}"
    )
    assert len(touched) == 8192
    assert {(row["kind"], row["file"]) for row in touched} == {("demand_zero", "(anonymous)")}
    assert {row["kind"] for row in box.query("faults")} == {"hard"}
    for row in box.query("disk", f"file={folder}/synced", "op=write"):
        assert "vmlinux!__x64_sys_fsync" in row["stack"] and row["stack_end"] == "whole"
    assert [(row["checked"] > 0, row["wrong"]) for row in box.info()["remembered_stacks"]][0] == (
        True,
        0,
    )

    answer = box.json("why", "trace.xlens", "--thread=sync", "--where=reason=disk")
    assert answer["chain"][0]["op"] == "flush"
    assert re.search(f"to flush {folder}/(delayed|painted)", answer["summary"])


@pytest.mark.alone
def test_sqlite_against_strace(box):
    inserts = "".join(f"insert into t values({i}, randomblob(99));" for i in range(200))
    (box.folder / "inserts.sql").write_text(f"create table t(a, b);{inserts}")
    command = f"sqlite3 {box.folder}/db '.read inserts.sql'"
    box.shell(f"{' '.join(strace.COMMAND)} -o strace.log {command}; rm db")
    box.record(command)
    ours = strace.count_rows(box.json("query", "trace.xlens", "files", "--by=file,call"))
    assert ours == strace.count_calls(box.folder / "strace.log")
    assert ours[f"{box.folder}/db-journal", "unlink", "count"] == 201
    written = {row["file"] for row in box.query("disk", "op=write")}
    assert written - {"(journal)", "(metadata)"} == {f"{box.folder}/db", f"{box.folder}/db-journal"}
    assert "most of it on db-journal;" in prose(box.report())
    text = box.report("io")
    assert re.search(rf"(?m)^ *[\d.]+ +\d+ +0 +\d+ +402 .* {box.folder}/db-journal$", text)
    assert "sqlite3PagerCommitPhaseOne" in text and "Whole stacks: 100.0%" in prose(text)
    # A name is stored once.
    [stored] = [row for row in box.info()["contents"] if row["kind"] == "file_io"]
    assert stored["bytes"] / stored["count"] < 12


def test_system_calls_against_strace(box):
    command = "dd if=/dev/zero of=/dev/null count=100 status=none"
    box.shell(f"strace -o strace.log {command}")
    box.record(command, "-e SYSCALL --stacks SyscallEnter")
    rows = box.query("syscalls")
    # The recording of a command begins inside its exec.
    expected = re.findall(
        r"(?m)^(\w+)\(.*?(?: = -1 (E\w+).*)?$", (box.folder / "strace.log").read_text()
    )[1:]
    assert [(row["name"], row["error"]) for row in rows] == expected
    assert {row["stack_end"] for row in rows} == {"whole"} and box.query("files") == []
    writes = box.json("report", "trace.xlens", "syscalls", "--where=name=write")
    assert [(row["process"], row["count"], row["errors"]) for row in writes] == [("dd", 100, 0)]


def test_a_whole_system_with_files_that_were_open_before(box):
    box.shell(
        """
        exec 7>old 8>gone
        rm gone
        xlens start -o trace.xlens
        echo a >&7
        sh -c 'echo bc >&8'
        sleep 0.6
        sync trace.xlens
        flock old sh -c 'touch locked; exec sleep 600' &
        until test -e locked; do sleep 0.05; done
        flock old true &
        mkfifo fifo
        cat fifo &
        sleep 0.3
        xlens stop"""
    )
    rows = box.query("files", "op=write", f"file~^{box.folder}")
    assert [(row["process"], row["file"], row["bytes"], row["deleted"]) for row in rows] == [
        ("bash", f"{box.folder}/old", 2, False),
        ("sh", f"{box.folder}/gone", 3, True),
    ]
    assert box.query("disk", f"file={box.folder}/trace.xlens", "op=write") == []
    assert box.query("files", "error=unfinished", "op=open", f"file={box.folder}/fifo")
    [hung] = box.query("files", "error=unfinished", "op=lock")
    answer = box.json("why", "trace.xlens", f"--thread={hung['tid']}")
    assert f"to lock {box.folder}/old" in answer["summary"]
    assert "whose end was not seen" in prose(box.report("io"))


def test_nothing_of_other_processes_is_recorded(box):
    box.shell(
        """
        sh -c 'for i in $(seq 100); do echo x >>secret; sync secret; sleep 0.02; done' &
        xlens record -- sh -c 'echo y >own; sleep 0.3; sync -f .'"""
    )
    assert {row["process"] for row in box.query("io")} <= {"sh", "sleep", "sync"}
    assert box.query("disk", f"file={box.folder}/own", "op=write")
    assert (
        b"secret"
        not in box.run("xlens", "query", "trace.xlens", "io", "--format=json").stdout.encode()
    )


def test_containers(box):
    (box.folder / "inside.sh").write_text(
        """
        mkdir lower upper work root
        mount -t overlay overlay -o lowerdir=lower,upperdir=upper,workdir=work root
        mkdir root/old root/data root/memory
        mount -t tmpfs memory root/memory
        echo a >root/memory/early
        cp /bin/busybox root
        cd root
        pivot_root . old
        /busybox dd if=/old/dev/zero of=data/layered bs=1M count=1 conv=fsync
        /busybox dd if=/old/dev/zero of=data/direct bs=1M count=1 oflag=direct
        /busybox cat /data/../absent || true
        """
    )
    box.record("unshare --mount sh -e inside.sh")
    written = {row["file"]: row["bytes"] for row in box.query("files", "op=write")}
    assert written[f"{box.folder}/root/memory/early"] == 2
    assert written["/data/layered"] == written["/data/direct"] == MB
    assert box.query("files", "op=open", "error=ENOENT", "file=/data/../absent")
    for file in ["/data/layered", "/data/direct"]:
        assert io_checks.disk_bytes(box, "trace.xlens", file) == {("write", "busybox", False): MB}


NAMES = r"""
import os
def write(name):
    os.write(os.open(name, os.O_WRONLY | os.O_CREAT), b"x")
write(b'=a,"b"\n\x1b[1m\xff<i>')
while len(os.getcwd()) < 3900:
    os.mkdir("d" * 100)
    os.chdir("d" * 100)
room = 4095 - len(os.getcwd()) - 1
write("w" * room)
os.path.exists(os.getcwd() + "/" + "m" * room)
os.mkdir("e" * 255)
os.chdir("e" * 255)
write("beyond")
os.path.exists("absent")
"""


def test_odd_and_long_names(box):
    (box.folder / "names.py").write_text(NAMES)
    box.record("python3 names.py")
    odd, whole, beyond = box.query("files", "op=write")
    assert odd["file"] == f'{box.folder}/=a,"b"\n\x1b[1m\ufffd<i>'
    assert len(whole["file"]) == 4095 and whole["file"].startswith(f"{box.folder}/d")
    [missing] = box.query("files", "op=stat", "file~/m+$")
    assert len(missing["file"]) == 4095 and not missing["path_cut"] and not whole["path_cut"]
    [absent] = box.query("files", "op=stat", "file~/absent$")
    for row, name in [(beyond, "beyond"), (absent, "absent")]:
        assert row["path_cut"] and 3900 < len(row["file"]) <= 4096
        assert row["file"].startswith("...") and row["file"].endswith(f"d/{'e' * 255}/{name}")

    table = box.run(
        "xlens", "query", "trace.xlens", "files", "--where=op=write", "--format=csv"
    ).stdout
    assert next(csv.DictReader(io.StringIO(table)))["file"] == odd["file"]
    texts = [box.report("io", "--limit=1000"), box.report("io-stacks", "--limit=1000")]
    texts += [
        box.run("xperf", "-i", "trace.xlens", "-a", action).stdout
        for action in ["dumper", "filename"]
    ]
    assert all(r"\n\x1b[1m\xff<i>" in text and "\x1b" not in text for text in texts)
    assert "longer than 4096 bytes" in prose(texts[0])


def test_counters(box):
    grow = "import time, resource; b = b'x' * (64 << 20); time.sleep(1.2); "
    grow += "print(resource.getrusage(0).ru_minflt)"
    faults = int(box.record(f'python3 -c "{grow}"', "-e PERF_COUNTER+MEMINFO+MEMINFO_WS").stdout)
    rows = {row["name"]: row for row in box.json("report", "trace.xlens", "counters")}
    for name in ["private_working_set_bytes", "working_set_bytes", "peak_working_set_bytes"]:
        assert rows[name]["process"] == "python3" and 64 * MB < rows[name]["max"] < 90 * MB
    assert faults <= rows["soft_faults"]["last"] < faults + 500
    assert rows["free_bytes"]["process"] == "(machine)"
    assert (
        0
        < rows["free_bytes"]["min"]
        <= rows["free_bytes"]["max"]
        < box.info()["machine"]["memory_bytes"]
    )
    [held] = box.json(
        "report", "trace.xlens", "counters", "--range", "1.1s", "1.11s", "--where=name=threads"
    )
    assert held["first"] == held["last"] == 1


def test_only_the_stacks_that_are_asked_for(box):
    box.record("dd if=/dev/zero of=f count=1 conv=fsync", "-e FILE_IO_INIT --stacks FileFlush")
    assert {row["op"] for row in box.query("files") if row["stack"]} == {"flush"}
    assert functions(box.query("files", "op=flush")[0])[-1] == "fsync"
    box.record("mv f g", "-e FILENAME")
    assert {row["op"] for row in box.query("files")} == {"open", "rename"}


def test_a_path_is_read_only_from_the_programs_own_memory(box):
    """Any address of the kernel's must give the same as one that is not mapped at all."""
    addresses = [
        16,
        *(0xFFFFFFFF81000000 + (step << 21) for step in range(512)),
        0xFFFFFE0000000000,
    ]
    (box.folder / "bad.py").write_text(
        f"import ctypes\nfor a in {addresses}: ctypes.CDLL(None).rmdir(ctypes.c_void_p(a))"
    )
    box.record("python3 bad.py", "-e FILE_IO")
    rows = box.query("files", "call=rmdir")
    assert [(row["file"], row["error"]) for row in rows] == [("(unknown)", "EFAULT")] * len(
        addresses
    )
