"""Manifests and MOF files: the headers they compile to, and the events that they describe."""
import re
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree

import pytest

from support import BUILDS, LIBXLENS, ROOT, functions

MANIFESTS = ROOT / "tests" / "manifests"
CORPUS = ROOT.parent / "shared" / "corpus" / "man"
needs_corpus = pytest.mark.skipif(not CORPUS.is_dir(), reason=f"there is no {CORPUS}")

STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
COMPILERS = [
    ["gcc", "-std=c99"],
    ["clang", "-std=c99"],
    ["g++", "-std=c++11", "-xc++"],
    ["clang++", "-std=c++11", "-xc++"],
]

SHOP_EVENTS = [
    ("Opened", {}),
    ("ServeStart", {"name": "Ada"}),
    ("Sold", {"item": "café", "cents": 250, "payment": "Cash", "extras": "Bag|Receipt"}),
    ("Sold", {"item": "té🍵", "cents": -1, "payment": "Card", "extras": "Bag|0x8"}),
    ("Sold", {"item": "", "cents": 0, "payment": 7, "extras": 0}),
    ("ServeStop", {}),
    (
        "Counted",
        {
            "count": 2,
            "heights": [30, 45],
            "shelves": [{"row": 1, "tins": [2, 3]}, {"row": 4, "tins": [5, -6]}],
            "labels": ["top", "bottom"],
            "size": 2,
            "seal": "cafe",
            "code": "ABC",
            "last": 9,
        },
    ),
    ("Event0", {}),
    (
        "Numbers",
        {
            "int": -8,
            "unsigned short": 65535,
            "errno": str(-(2**63)),
            "huge": str(2**64 - 1),
            "float": 0.1,
            "double": 2.5,
            "bool": True,
            "pointer": "0x1000",
            "hex": 0xBEEF,
        },
    ),
    (
        "Windows",
        {
            "guid": "00000001-0002-0003-0405-060708090a0b",
            "filetime": "1970-01-01T00:00:01Z",
            "systemtime": "2001-02-03T04:05:06.007",
            "sid": "S-1-5-18",
            "ipv4": "192.0.2.1",
            "port": 80,
            "ipv6": "2001:db8::",
            "peer": "192.0.2.7:8080",
            "text": "ab",
            "bytes": "010203",
        },
    ),
]

DRAWER = "c48f2b67-0e93-45a1-8d5c-3b7e6a90f124"
TILL_EVENTS = [
    (
        "Drawer/Close",
        {
            "Key": 0xBEEF,
            "Clerk": "Bo",
            "Reason": "Refund",
            "Count": 2,
            "Coins": [5, -1],
            "Host": "192.0.2.1",
        },
    ),
    ("Drawer/Open", {"Key": 0xBEEF}),
    (f"{DRAWER}/12", {"undecoded": "efbe"}),
    ("Sold", {"item": "e", "cents": 99, "payment": "Card", "extras": "Receipt"}),
    ("Sold", {"item": "e", "cents": 99, "undecoded": "0200"}),
]


@pytest.fixture
def shop(box):
    shutil.copytree(MANIFESTS, box.folder, dirs_exist_ok=True)
    return box


def build_program(box, source, output, compiler=COMPILERS[0]):
    shutil.copy(BUILDS["optimised"] / "libxlens.so", box.folder)
    subprocess.run(
        [*compiler, "-O2", *STRICT, source, "-o", output, *LIBXLENS], cwd=box.folder, check=True
    )


def named_fields(rows):
    return [(row["event"], row["fields"]) for row in rows]


def test_a_generated_header_logs_every_kind_of_field(shop):
    shop.run("xlens", "manifest", "compile", "shop.man")
    for number, compiler in enumerate(COMPILERS):
        build_program(shop, "shop.c", f"shop{number}", compiler)
    shop.record("sh -c './shop0 && ./shop1 && ./shop2 && ./shop3'", "-e 'Corner Shop+Shop-Door'")
    rows = shop.query("events")
    assert named_fields(rows) == SHOP_EVENTS * len(COMPILERS)
    columns = ("provider", "id", "version", "level", "keywords", "task", "opcode")
    assert {row["event"]: tuple(row[column] for column in columns) for row in rows} == {
        "Opened": ("Shop-Door", 1, 0, 0, "0x0", "", "Info"),
        "ServeStart": ("Corner Shop", 2, 0, 4, "0x1", "Serve", "Start"),
        "Sold": ("Corner Shop", 1, 2, 4, "0x1", "", "Info"),
        "ServeStop": ("Corner Shop", 3, 0, 4, "0x1", "Serve", "Stop"),
        "Counted": ("Corner Shop", 4, 0, 5, "0x800000000002", "Count", "Shelf"),
        "Event0": ("Corner Shop", 0, 0, 2, "0x2", "", "Info"),
        "Numbers": ("Corner Shop", 5, 0, 16, "0x800000000000", "", "Shelf"),
        "Windows": ("Corner Shop", 6, 0, 3, "0x800000000000", "", "Info"),
    }
    assert rows[2]["message"] == 'Sold "café" for 250 ¢??! 100%'
    assert [row["region"] for row in shop.query("regions")] == ["Serve"] * len(COMPILERS)


def test_packed_events_are_decoded_by_a_file_that_is_named_or_installed(shop):
    def events(trace, *options):
        return named_fields(shop.json("query", trace, "events", *options))

    build_program(shop, "till.c", "till")
    shop.record("./till", "-e 'Till+Corner Shop' -o before")
    assert events("before")[1:4] == [
        (f"{DRAWER}/10", {"undecoded": "efbe0000"}),
        (f"{DRAWER}/12", {"undecoded": "efbe"}),
        ("Event1", {"undecoded": "65000000630000000200000004000000"}),
    ]
    warning = shop.run("xlens", "query", "before", "events").stderr
    assert "Events whose fields are unknown: 5" in warning
    assert events("before", "--manifest=till.mof", "--manifest=shop.man") == TILL_EVENTS

    assert shop.run("mofcomp", "till.mof").stdout.endswith("Done!\n")
    assert "installed Shop-Door" in shop.run("xlens", "manifest", "install", "shop.man").stderr
    assert events("before") == TILL_EVENTS

    # What is installed while it is recorded goes into the trace.
    shop.record("./till", "-e 'Till+Corner Shop' -o after")
    assert "removed Till" in shop.run("xlens", "manifest", "remove", "till.mof", "shop.man").stderr
    assert shop.run("wevtutil", "ep").stdout == ""
    assert events("after") == TILL_EVENTS


def as_windows_saves(text):
    crlf = text.replace("\n", "\r\n\r\n")
    return [crlf.encode("utf-8-sig"), crlf.encode("utf-16"), f"\ufeff{text}".encode("utf-16-be")]


@pytest.mark.parametrize("name, provider", [("shop.man", "corner shop"), ("till.mof", "TILL")])
def test_a_file_means_the_same_in_any_encoding(shop, name, provider):
    def described():
        shop.run("xlens", "manifest", "install", name)
        return shop.run("wevtutil", "gp", provider, "/ge", "/gm").stdout

    expected = described()
    assert "symbol: Sold" in expected or "symbol: Drawer/Open" in expected
    for variant in as_windows_saves((MANIFESTS / name).read_text()):
        (shop.folder / name).write_bytes(variant)
        assert described() == expected


def damage(box, name, old, new):
    """Writes the file with a mistake, and returns the line of that."""
    text = (MANIFESTS / name).read_text()
    (box.folder / name).write_text(text.replace(old, new, 1))
    return text[: text.index(old)].count("\n") + 1


def test_a_broken_manifest_gets_file_line_and_cause(box):
    for old, new, cause in [
        ("</keywords>", "</keyword>", "mismatched tag; <keywords> of line 11 is still open"),
        ("-7C2A81D4E6B3", "", "'{5B0E7C11-3A52-4D6E-9F10}' is not a GUID"),
        (' mask="0x2"', "", "<keyword> needs the attribute mask"),
        ('value="16"', 'value="256"', "must be a number from 0 to 255, not '256'"),
        ("win:Int8", "win:Int9", "'win:Int9' is no inType"),
        ('map="Payment"', 'map="Pay"', "the provider has no map 'Pay'"),
        ('length="size"', 'length="last"', "the length 'last' is no number, and no earlier field"),
        ('length="size"', "", "the binary field 'seal' needs a length"),
        ('keywords="Stock"/>', 'keywords="Stick"/>', "the provider has no keyword 'Stick'"),
        ('<event value="0"', '<event value="0" template="T"', "the provider has no template 'T'"),
        ('<event value="0"', '<event value="6"', "has an event of this value and version"),
        ("string.Card", "string.Cheque", "the string table has no 'Cheque'"),
        ("?>", '?><!DOCTYPE a [<!ENTITY b "c">]>', "a manifest has no DOCTYPE"),
        ("</instrumentationManifest>\n", "", "ends inside <instrumentationManifest> of line 2"),
    ]:
        line = damage(box, "shop.man", old, new)
        error = box.run("xlens", "manifest", "compile", "shop.man", status=1).stderr
        assert f"shop.man:{line}: " in error and cause in error
    assert "shop.man:" in box.run("wevtutil", "im", "shop.man", status=1).stderr
    assert [path.name for path in box.folder.iterdir()] == ["shop.man"]


def test_a_broken_mof_file_gets_file_line_and_cause(box):
    for old, new, cause in [
        ("uint8 Count;", "uint8 Count,", "expected ';', not ','"),
        ("uint8 Count;", "uint7 Count;", "'Count' has a type that xlens cannot decode"),
        ('WmiSizeIs("Count")', 'WmiSizeIs("Clerk")', "'Coins' needs a size"),
        ("class Drawer_V1 :", "class DRAWER :", "'DRAWER' is the name of an earlier class"),
    ]:
        line = damage(box, "till.mof", old, new)
        assert f"till.mof:{line}: {cause}" in box.run("mofcomp", "till.mof", status=3).stderr
    checked = box.run("mofcomp", "-check", "-N:root\\wmi", MANIFESTS / "till.mof")
    assert checked.stdout.endswith("Syntax check complete.\n")
    assert not (box.folder / "data").exists()


@needs_corpus
def test_real_manifests_compile_without_warnings(box):
    """One file includes them all, and calls every event's macro."""
    includes, calls = [], []
    for path in sorted(CORPUS.glob("*.man")):
        box.run("xlens", "manifest", "compile", path)
        header = (box.folder / f"{path.stem}.h").read_text()
        events = re.findall(r"^XLENS_INLINE_ .* xlens_fields_(\w+)_\((.*)\)$", header, re.M)
        assert len(events) == len(ElementTree.parse(path).findall(".//{*}events/{*}event"))
        includes.append(f'#include "{path.stem}.h"\n')
        for symbol, signature in events:
            parameters = [each for each in signature.split(", ") if each != "void"]
            values = ['""' if "any_text" in each else "0" for each in parameters]
            calls.append(f"EventWrite{symbol}({', '.join(values)});\n")
    assert len(includes) >= 7
    (box.folder / "all.c").write_text("".join([*includes, "void log_all(void) {\n", *calls, "}\n"]))
    for compiler in COMPILERS:
        result = box.run(*compiler, *STRICT, "-fsyntax-only", LIBXLENS[0], "all.c")
        assert result.stderr == ""


BROWSER = """
    #include <time.h>
    #include "mozilla-ETWProvider.h"

    __attribute__((noinline)) void run_script(void)
    {
        EventWriteEvtExecuteStart("page.js", 7);
        while (clock() < CLOCKS_PER_SEC / 10)
            ;
        EventWriteEvtCustomString(L"done");
        EventWriteEvtExecuteDone("page.js", 9);
    }

    int main(void)
    {
        EventRegisterMozillaSpiderMonkey();
        run_script();
        return EventUnregisterMozillaSpiderMonkey();
    }
"""


@needs_corpus
def test_mozillas_recipe_gives_a_trace_that_needs_neither_manifest_nor_program(box):
    shutil.copy(CORPUS / "mozilla-ETWProvider.man", box.folder)
    box.run("xlens", "manifest", "compile", "mozilla-ETWProvider.man")
    (box.folder / "browser.c").write_text(BROWSER)
    build_program(box, "browser.c", "browser")
    box.shell(
        """
        wevtutil im mozilla-ETWProvider.man
        xperf -on Latency -stackwalk profile -start browse -on MozillaSpiderMonkey:::'stack'
        ./browser
        xperf -stop browse -stop -d mytrace.etl
        rm -r data mozilla-ETWProvider.* browser libxlens.so
        """
    )
    rows = box.query("events", trace="mytrace.etl")
    assert named_fields(rows) == [
        ("EvtExecuteStart", {"FileName": "page.js", "LineNumber": 7}),
        ("EvtCustomString", {"String": "done"}),
        ("EvtExecuteDone", {"FileName": "page.js", "LineNumber": 9}),
    ]
    assert [functions(row)[-2:] for row in rows] == [["main", "run_script"]] * 3
    assert any(
        rows[0]["time_ns"] < sample["time_ns"] < rows[1]["time_ns"]
        and "run_script" in functions(sample)
        for sample in box.query("samples", "process=browser", trace="mytrace.etl")
    )
