"""Windows traces as files: packed, merged, cut short, damaged, or something else altogether."""
import gzip
import zipfile
from struct import pack

import pytest

from etl_writer import NTDLL, PERFORMANCE, Etl

PROVIDER = "11111111-2222-3333-4444-555555555555"
SAMPLES = 600


def kernel_session(uptime_ms=60_000):
    etl = Etl(uptime_ms=uptime_ms)
    etl.program(8, "app.exe", {12: "main"})
    for i in range(SAMPLES):
        etl.sample(i + 1, 12, NTDLL + i * i % 4093, cpu=i % 2)
    return etl


def user_session():
    etl = Etl(uptime_ms=60_100)
    etl.modern(5, PROVIDER, b"", items=[(6, pack("<2Q", 0, NTDLL + 1))])
    return etl


def assert_sessions_explain_each_other(desk, trace):
    [event] = desk.query("events", trace=trace)
    assert (event["time_ns"], event["process"]) == (105_000_000, "app.exe")
    assert event["stack"] == ["ntdll.dll!(unknown)"]
    assert len(desk.query("samples", trace=trace)) == SAMPLES


def test_merge_and_cut_write_xlens_traces(desk):
    kernel_session().save(desk.folder / "kernel.etl")
    kernel_session(62_000).save(desk.folder / "later.etl")
    user_session().save(desk.folder / "user.etl")
    desk.run("xperf", "-merge", "user.etl", "kernel.etl", "both.etl")
    assert desk.info("both.etl")["format"] == "xlens"
    assert_sessions_explain_each_other(desk, "both.etl")
    desk.run("xlens", "merge", "kernel.etl", "later.etl", "kernel.etl", "-o", "all.xlens")
    [total] = desk.json("query", "all.xlens", "samples", "--by=pid")
    assert (total["pid"], total["count"]) == (8, 2 * SAMPLES)
    desk.run("xlens", "cut", "kernel.etl", "--range", "100ms", "200ms", "-o", "cut.xlens")
    assert desk.counts("thread", trace="cut.xlens") == {"main": 100}


def pack_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)


def test_sessions_in_a_zip(desk):
    kernel, user = kernel_session(), user_session()
    members = {
        "metadata.xml": "<Package/>",
        "../ünï/sc.user.ETL": user.to_bytes(),
        "__MACOSX/._sc.kernel.etl": "attributes",
        "1F\\sc.kernel.etl": kernel.to_bytes(compressed=True),
    }
    pack_zip(desk.folder / "report.diagsession", members)
    assert desk.info("report.diagsession")["events"] == kernel.count + user.count
    assert_sessions_explain_each_other(desk, "report.diagsession")
    pack_zip(desk.folder / "two.zip", {**members, "b.etl": kernel_session(99_000).to_bytes()})
    assert "2 separate traces" in desk.run("xlens", "info", "two.zip", status=1).stderr
    desk.run("xlens", "merge", "two.zip", "-o", "joined.xlens")
    assert len(desk.query("samples", trace="joined.xlens")) == 2 * SAMPLES


def test_a_zip_that_is_cut_short(desk):
    pack_zip(desk.folder / "whole.zip", {"t.etl": kernel_session().to_bytes(buffer_bytes=1024)})
    whole = (desk.folder / "whole.zip").read_bytes()
    (desk.folder / "cut.zip").write_bytes(whole[: len(whole) * 3 // 4])
    info = desk.info("cut.zip")
    assert not info["complete"] and SAMPLES / 2 < info["events"] < SAMPLES


@pytest.mark.parametrize("compressed", [False, True])
def test_a_cut_or_damaged_file_gives_the_rest(desk, compressed):
    whole = kernel_session().to_bytes(compressed=compressed)
    third = 4096 + int.from_bytes(whole[4096:4100], "little")

    def read(data):
        (desk.folder / "t.etl").write_bytes(data)
        result = desk.run("xlens", "query", "t.etl", "samples", "--format=csv")
        return len(result.stdout.splitlines()) - 1, result.stderr

    in_a_buffer = (4096 - 72) // 32
    count, warning = read(whole[: third + 200])
    assert in_a_buffer < count < 2 * in_a_buffer and "incomplete" in warning
    for at, junk in [(third, b"\xff" * 60), (third, bytes(80)), (third, pack("<I", 300))]:
        count, warning = read(whole[:at] + junk + whole[at + len(junk) :])
        assert SAMPLES - in_a_buffer <= count < SAMPLES and "Damaged" in warning
    count, warning = read(whole + bytes(8192))
    assert count == SAMPLES and "warning" not in warning


def test_a_wrong_time_or_a_short_record_is_counted(desk):
    etl = kernel_session()
    etl.sample(10**11, 12, NTDLL)
    etl.kernel(700, PERFORMANCE, 46, b"\x01")
    etl.save(desk.folder / "t.etl")
    info = desk.info("t.etl")
    assert (info["duration_ns"], info["damaged_chunks"]) == (1_000_000_000, 1)
    assert {row["name"]: row["count"] for row in info["quality"]}["short_records"] == 1


def test_other_files_are_named_for_what_they_are(desk):
    whole = kernel_session().to_bytes(compressed=True)
    empty = pack("<I36xH2xIIHH16x", 72, 0, 0, 16 << 20, 0x40, 0)
    pack_zip(desk.folder / "zip", {"notes.txt": "none"})
    for data, words in [
        (b"PERFILE2" + bytes(99), "perf.data"),
        (b"ElfFile\0", "event log"),
        (gzip.compress(whole), "gzip file; unpack"),
        (b"<!DOCTYPE html>", "HTML"),
        ("Grüße\n".encode() * 99, "looks like text"),
        (bytes(9999), "zeros"),
        (b"\x99\x88", "not an xlens trace or a Windows .etl trace"),
        (whole[:200], "inside its own header"),
        (whole[:44] + b"\x04" + whole[45:], "Huffman"),
        (whole + empty * 99, "200 times its size"),
        ((desk.folder / "zip").read_bytes(), "without an .etl"),
    ]:
        (desk.folder / "t.etl").write_bytes(data)
        [line] = desk.run("xlens", "report", "t.etl", status=1).stderr.splitlines()
        assert words in line
