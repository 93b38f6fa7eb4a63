"""What a trace of workloads/io.sh must say, on any kernel. Its output is in the box's folder."""
import json
import shutil
from collections import Counter

from support import WORKLOADS, functions

MB = 1 << 20


def record_script(box, script):
    box.compile("io.c", "io")
    (box.folder / "bin").mkdir()
    box.compile("forms.c", "bin/forms", "-luring")
    shutil.copy(WORKLOADS / "io.sh", box.folder)
    box.shell(f"export OUT=$PWD PATH=$PWD/bin:$PWD:$PATH\n{script}")


def numbers(box, name):
    return [int(word) for word in (box.folder / name).read_text().split()]


def check_forms(box, trace, folder):
    expected = [json.loads(line) for line in (box.folder / "forms.json").read_text().splitlines()]
    rows = box.query("files", "process=forms", f"file~^{folder}/", trace=trace)
    assert [
        [
            row["op"],
            row["call"],
            row["file"][len(folder) + 1 :],
            -1 if row["offset"] is None else row["offset"],
            row["bytes"],
        ]
        for row in rows
    ] == expected
    assert all("main" in functions(row) for row in rows)
    assert [row["bytes"] for row in rows if not row["duration_ns"]] == [11]
    assert [(row["result"], row["error"]) for row in rows if row["error"]] == [(-2, "ENOENT")]
    assert [(row["file"], row["offset"]) for row in rows if row["deleted"]] == [
        (f"{folder}/e/c", 2)
    ]
    assert [row["other_file"] for row in rows if row["op"] == "rename"] == [
        f"{folder}/e",
        f"{folder}/rung",
    ]
    assert [row["open_flags"] for row in rows if row["call"] == "io_uring:openat"] == [
        "O_RDWR|O_CREAT|O_DIRECT"
    ]
    assert box.query("files", "process=forms", "file!~^/", trace=trace) == []
    assert disk_bytes(box, trace, f"{folder}/ring") == {
        ("write", "forms", False): MB,
        ("read", "forms", False): MB - 4096,
    }


def disk_bytes(box, trace, file):
    sums = Counter()
    for row in box.query("disk", f"file={file}", "op~read|write", trace=trace):
        sums[row["op"], row["process"], row["inferred"]] += row["bytes"]
    return sums


def check_disk_traffic(box, trace, folder):
    def of(name):
        return disk_bytes(box, trace, f"{folder}/{name}")

    assert of("synced") == {("write", "dd", False): 3 * MB, ("read", "dd", False): 3 * MB}
    assert of("unbuffered") == {("write", "dd", False): 2 * MB}
    assert of("delayed") == {("write", "dd", True): 8 * MB}
    assert of("painted") == {("write", "io", True): MB}
    assert of("asynchronous") == {("write", "io", False): 2 * MB}
    assert of("shared") == {("write", "dd", True): 8 * 4096, ("write", "io", True): MB}
    assert of("decoy") == {}
    parts = box.query("disk", f"file={folder}/delayed", "op=write", trace=trace)
    ranges = sorted((row["file_offset"], row["file_offset"] + row["bytes"]) for row in parts)
    assert [start for start, _ in ranges] == [0] + [end for _, end in ranges[:-1]]
    assert all(row["queue_ns"] + row["service_ns"] == row["duration_ns"] for row in parts)

    [row] = box.json("report", trace, "io", f"--where=file={folder}/synced")
    assert (row["read_bytes"], row["written_bytes"]) == (3 * MB + 200, 3 * MB)
    assert (row["disk_read_bytes"], row["disk_written_bytes"], row["flushes"]) == (
        3 * MB,
        3 * MB,
        2,
    )
    assert row["flush_stack"] and row["read_stack"] and not row["fault_stack"]


def check_cold_read(box, trace, folder):
    address, hard_faults = numbers(box, "cold.txt")
    rows = box.query("faults", f"file={folder}/cold", trace=trace)
    assert [(row["offset"], int(row["address"], 16), row["bytes"]) for row in rows] == [
        (offset, address + offset, 4096) for offset in range(0, MB, 4096)
    ]
    assert all(functions(row)[-1].startswith("touch") and row["duration_ns"] > 0 for row in rows)
    assert {row["stack_end"] for row in rows} == {"whole"}
    assert len(box.query("faults", f"pid={rows[0]['pid']}", trace=trace)) == hard_faults
    assert disk_bytes(box, trace, f"{folder}/cold")["read", "io", False] == MB


def check_network(box, trace):
    tcp, udp = numbers(box, "ports.txt")
    rows = box.query("network", "process=io", trace=trace)
    client = rows[0]["local_port"]
    assert [(row["op"], row["protocol"], row["bytes"], row["endpoint"]) for row in rows] == [
        ("send", "tcp", 1000, f"127.0.0.1:{tcp}"),
        ("send", "tcp", 200, f"127.0.0.1:{tcp}"),
        ("receive", "tcp", 1200, f"127.0.0.1:{client}"),
        ("send", "udp", 5, f"[::1]:{udp}"),
        ("send", "udp", 60, f"[::1]:{udp}"),
        *(("receive", "udp", size, "(unknown)") for size in [5, 30, 30]),
    ]
    assert all("talk" in functions(row) for row in rows)
    first = box.json("report", trace, "network", f"--where=remote_port={tcp}")[0]
    assert (first["sent_bytes"], first["received_bytes"]) == (1200, 0)


def check_allocations(box, trace):
    [address] = numbers(box, "reserved.txt")
    rows = box.query("allocations", "process=io", f"address={address:#x}", trace=trace)
    assert [(row["op"], row["call"], row["bytes"]) for row in rows] == [
        ("reserve", "mmap", 64 * MB),
        ("commit", "mprotect", 32 * MB),
        ("decommit", "madvise", MB),
        ("release", "munmap", 64 * MB),
    ]
    assert "allocate" in functions(rows[0]) and rows[-1]["stack"] == []
    assert box.query("allocations", "call=brk", "op=commit", f"bytes={3 * MB}", trace=trace)
