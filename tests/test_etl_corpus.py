"""Real Windows traces and payloads, against what other readers made of them."""
import json
import re
import socket
from collections import Counter
from struct import pack

import pytest
import zstandard

from etl_writer import FILE, Etl, wide
from support import ROOT

CORPUS = ROOT.parent / "shared" / "corpus"
EXPECTED = CORPUS / "expected"
TRACES = sorted(path.name.split(".")[0] for path in CORPUS.glob("etl/*.etl.zst"))
CLR = f"--manifest={CORPUS}/man/ClrEtwAll.man"

pytestmark = pytest.mark.skipif(not CORPUS.is_dir(), reason=f"there is no {CORPUS}")


def unpack(desk, name):
    with open(CORPUS / "etl" / f"{name}.etl.zst", "rb") as packed:
        with open(desk.folder / name, "wb") as out:
            zstandard.ZstdDecompressor().copy_stream(packed, out)
    return json.loads((EXPECTED / f"{name}.json").read_text())


@pytest.mark.parametrize("name", TRACES)
def test_counts_equal_dissects(desk, name):
    expected = unpack(desk, name)["dissect_etl"]
    info = desk.info(name)
    assert (info["events"], info["damaged_chunks"]) == (expected["total_events"], 0)
    assert info["complete"] and info["cpus"] == expected["header"]["NumberOfProcessors"]

    def grouped(table, by, *options):
        return desk.json("query", name, table, "--by", by, *options)

    logged = grouped("events", "provider_guid,id", "--where=provider!=Windows Kernel")
    counts = {f"{row['provider_guid']}/{row['id']}": row["count"] for row in logged}
    assert counts.items() >= expected["by_guid_event_id"].items()
    if "samples_per_process" not in expected:
        return
    assert {
        f"{row['process'].replace('(unknown)', '?')} ({row['pid']})": row["count"]
        for row in grouped("samples", "process,pid")
    } == expected["samples_per_process"]
    totals = Counter(cswitch=sum(row["count"] for row in grouped("switches", "cpu")))
    for row in grouped("disk", "op", "--where=op!=flush"):
        totals.update({f"disk_{row['op']}_{key}": row[key] for key in ("count", "bytes")})
    for row in grouped("faults", "kind"):
        totals.update(hard_faults=row["count"], hard_fault_bytes=row["bytes"])
    assert +totals == expected["totals"]


@pytest.mark.parametrize("name", ["win10-clr-gcevents", "win10-tracelogging-primitives"])
def test_times_and_fields_equal_trace_events(desk, name):
    unpack(desk, name)
    ours = {
        (row["time_ns"] // 100, row["tid"]): row["fields"]
        for row in desk.json("query", name, "events", CLR)
    }
    lines = (EXPECTED / "upstream" / f"{name}.baseline.txt").read_text().splitlines()
    compared = 0
    for line in (line for line in lines if line.startswith("EVENT") and "Kernel/" not in line):
        ms = float(line.split()[1].strip(":").replace(",", ""))
        theirs = dict(re.findall(r"(\w+)=(-?[\d,]+);", line))
        near = [ours.get((round(ms * 10_000) + off, int(theirs["TID"]))) for off in range(-5, 6)]
        numbers = [
            {key: value for key, value in fields.items() if key in theirs and type(value) is int}
            for fields in near
            if fields is not None
        ]
        agreeing = [
            fields
            for fields in numbers
            if all(value == int(theirs[key].replace(",", "")) for key, value in fields.items())
        ]
        assert agreeing, line
        compared += len(agreeing[0])
    assert compared >= 25


def test_tracelogging_equals_trace_processings(desk):
    expected = unpack(desk, "win11-wpr-tracelogging")["upstream_test"]
    rows = desk.query("events", f"provider={expected['provider']}", trace="win11-wpr-tracelogging")

    def as_text(value):
        if isinstance(value, list):
            return [str(item) for item in value]
        return re.sub(r":00Z$", ":00.0000000Z", str(value))

    assert len(rows) == expected["events"]
    assert [
        {key: as_text(value) for key, value in row["fields"].items()} for row in rows[:7]
    ] == expected["first_seven_events"]


def test_every_transfer_has_a_drive_and_every_key_a_stack(desk):
    expected = unpack(desk, "win8-x64-perfview")
    transfers = desk.query("disk", "op!=flush", trace="win8-x64-perfview")
    assert all(row["file"].startswith("C:\\") and row["stack"] for row in transfers)
    walked = desk.query("samples", "process!=Idle", trace="win8-x64-perfview")
    with_stacks = expected["own_script"]["samples_with_a_stack_record"]
    assert sum(row["stack_end"] == "whole" for row in walked) > 0.94 * with_stacks


def test_the_parts_of_a_visual_studio_session(desk):
    parts = [f"win10-diaghub-{part}" for part in ("user", "imageid", "kernel", "injected")]
    for part in parts:
        unpack(desk, part)
    desk.run("xlens", "merge", *parts, "-o", "all.xlens")
    logged = desk.query("events", "stack_end=whole", trace="all.xlens")
    assert len(logged) > 100 and all(row["process"].endswith(".exe") for row in logged)
    images = desk.query("images", "module=ntdll.dll", trace="all.xlens")
    assert all(re.fullmatch(r"w?ntdll\.pdb/[0-9A-F]{33}", row["build_id"]) for row in images)


def address(number):
    return socket.inet_ntoa(pack("<I", number))


def file_row(fields):
    row = {"tid": fields["TTID"], "file": fields.get("OpenPath", "keyed")}
    if "IoSize" in fields:
        row.update(offset=fields["Offset"], requested_bytes=fields["IoSize"])
    return row


def image_row(fields):
    row = {"address": hex(fields["BaseAddress"]), "size": fields["ModuleSize"]}
    return {**row, "file": fields["ImageFileName"], "pid": fields.get("ProcessId", 8)}


def handler_row(fields):
    return {"number": fields.get("Vector", 0), "elapsed_ns": 1_000_000}


def transfer_row(fields):
    return {
        "disk": f"PhysicalDrive{fields['DiskNumber']}",
        "bytes": fields.get("TransferSize", 0),
        "offset": fields.get("ByteOffset"),
        "duration_ns": fields["HighResResponseTime"] * 100,
        "tid": fields.get("IssuingThreadId", 12),
    }


def traffic_row(fields):
    return {
        "pid": fields["PID"],
        "bytes": fields["size"],
        "endpoint": f"{address(fields['daddr'])}:{socket.ntohs(fields['dport'])}",
        "local_address": address(fields["saddr"]),
        "local_port": socket.ntohs(fields["sport"]),
    }


def picked(**columns):
    """A column whose name ends in an underscore is an address."""
    return lambda fields: {
        column.strip("_"): hex(fields[field]) if column.endswith("_") else fields[field]
        for column, field in columns.items()
    }


# By the start of a vector's name: its table, and the row that its fields should give.
VECTORS = [
    ("Image(?!Kernel)", "images", image_row),
    ("Thread(Start|End|DC)", "threads", picked(pid="ProcessId", tid="TThreadId")),
    ("ThreadCSwitch", "switches", picked(tid="NewThreadId", old_tid="OldThreadId")),
    ("ThreadReady", "wakeups", picked(tid="TThreadId")),
    ("PerfInfoSampleProf", "samples", picked(tid="ThreadId", address_="InstructionPointer")),
    ("PerfInfo.*(ISR|DPC)", "interrupts", handler_row),
    ("Tcplp(Send|Recv)", "network", traffic_row),
    ("FileIO(?!File|OperationEnd|DletePath)", "files", file_row),
    ("FileIODletePath", "files", picked(tid="TTID", file="FileName")),
    ("DiskIO(Read|Write|FlushBuffers)V", "disk", transfer_row),
    (
        "PageFaultHardFault",
        "faults",
        picked(tid="TThreadId", offset="ReadOffset", bytes="ByteCount", address_="VirtualAddress"),
    ),
    ("PageFault(Transition|Demand|Copy)", "all_faults", picked(address_="VirtualAddress")),
    ("PageFaultVirtual", "allocations", picked(address_="BaseAddress", bytes="RegionSize")),
]


def vectors(pattern):
    listed = json.loads((EXPECTED / "kernel-payload-vectors.json").read_text())["vectors"]
    # The idle task has no row of its own, as on Linux.
    found = [
        vector
        for vector in listed
        if re.match(pattern, vector["name"]) and vector["fields"].get("TThreadId") != 0
    ]
    assert found
    return found


def trace_of(vector):
    """It is logged a millisecond after any time that it has."""
    uptime_ms = vector["fields"].get("InitialTime", 10**9) / 10_000 - 9
    etl = Etl(pointer=vector["pointer_size"], uptime_ms=max(uptime_ms, 0))
    payload = bytes.fromhex(vector["payload_hex"])
    etl.classic(10, vector["guid"], vector["opcode"], payload, vector["version"], pid=8, tid=12)
    return etl


@pytest.mark.parametrize("pattern, table, expect", VECTORS, ids=[row[0] for row in VECTORS])
def test_payload_vectors(desk, pattern, table, expect):
    for vector in vectors(pattern):
        etl, fields = trace_of(vector), vector["fields"]
        if "FileKey" in fields:
            etl.kernel(20, FILE, 36, etl.pointers(fields["FileKey"]) + wide("keyed"))
        [row] = desk.query(table, trace=etl.save(desk.folder / "t.etl", end_ms=10**6))
        assert row.items() >= expect(fields).items(), vector["name"]


def test_vectors_of_names_and_of_ends(desk):
    for vector in vectors("FileIO(File|OperationEnd)"):
        etl, fields = trace_of(vector), vector["fields"]
        keys = etl.pointers(fields.get("IrpPtr", 1), 12, 2, fields.get("FileObject", 3))
        etl.kernel(9, FILE, 67, bytes(8) + keys + pack("<II", 1 << 30, 0))
        [row] = desk.query("files", trace=etl.save(desk.folder / "t.etl"))
        if "FileName" in fields:
            assert row["file"] == fields["FileName"]
        else:
            assert (row["bytes"], row["duration_ns"]) == (fields["ExtraInfo"], 1_000_000)


def test_vectors_that_are_shown_as_events(desk):
    for vector in vectors("Tcplp(?!Send|Recv)|PerfInfoSysCl|ThreadSet|PageFault(Access|HardPage)"):
        [row] = desk.query("events", trace=trace_of(vector).save(desk.folder / "t.etl"))
        assert row["fields"].keys() == vector["fields"].keys(), vector["name"]
        for key, value in vector["fields"].items():
            shown = address if "addr" in key else socket.ntohs if "port" in key else int
            assert row["fields"][key] in (shown(value), hex(value)), vector["name"]
