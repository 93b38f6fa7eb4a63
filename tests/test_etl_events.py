"""The events of providers in Windows traces that the tests write themselves."""
from struct import pack

from etl_writer import METADATA, NTDLL, TCP, Etl, guid, narrow, wide
from support import ROOT

PROVIDER = "11111111-2222-3333-4444-555555555555"
RUNTIME = "e13c0d23-ccbc-4e12-931b-d9cc2eee27e4"

MANIFEST = f"""<instrumentationManifest><instrumentation><events>
<provider name="Acme" guid="{{{PROVIDER}}}" symbol="Acme">
  <templates><template tid="t">
    <data name="Handle" inType="win:Pointer"/><data name="Name" inType="win:UnicodeString"/>
  </template></templates>
  <events><event value="7" symbol="Opened" template="t"/></events>
</provider></events></instrumentation></instrumentationManifest>"""


def events(desk, etl, *options):
    etl.save(desk.folder / "t.etl")
    return desk.json("query", "t.etl", "events", *options)


def sized(data):
    return pack("<H", 2 + len(data)) + data


def test_tracelogging(desk):
    fields = [
        ("text", b"\x01", wide("é\U0001f600"), "é\U0001f600"),
        ("counted", b"\x17", pack("<H", 2) + b"hi", "hi"),
        ("flag", b"\x84\x03", b"\x01", True),
        ("list", b"\x45", pack("<H2h", 2, -1, 2), [-1, 2]),
        ("pair", b"\x24" + pack("<H", 2), b"\x03\x04", [3, 4]),
        ("port", b"\x86\x87\x81\x00", pack(">H", 8080), 8080),
        ("custom", b"\x6e" + pack("<H", 1) + b"?", pack("<H", 2) + b"\xab\xcd", "abcd"),
        (
            "people",
            b"\xd8\x02" + narrow("age") + b"\x04" + narrow("pet") + b"\x98\x01" + b"legs\0\x04",
            pack("<H4B", 2, 30, 4, 40, 2),
            [{"age": 30, "pet": {"legs": 4}}, {"age": 40, "pet": {"legs": 2}}],
        ),
        ("last", b"\x0c", pack("<d", 0.5), 0.5),
    ]
    schema = b"\x81\x00Work\0" + b"".join(narrow(name) + kind for name, kind, *_ in fields)
    items = [
        (12, sized(narrow("Acme"))),
        (11, sized(schema)),
        (6, pack("<3Q", 0, 0x1234, NTDLL + 1)),
    ]
    payload = b"".join(field[2] for field in fields)
    etl = Etl()
    etl.program(8, "app.exe", {12: "main"})
    etl.modern(10, PROVIDER, payload, items=items, opcode=1, activity=guid(RUNTIME))
    etl.modern(15, PROVIDER, payload, items=items, opcode=2, activity=guid(RUNTIME), cpu=1)
    first, _ = events(desk, etl)
    assert first["fields"] == {name: value for name, *_, value in fields}
    assert (first["provider"], first["event"], first["thread"]) == ("Acme", "Work", "main")
    assert (first["activity_id"], first["stack"][0]) == (RUNTIME, "ntdll.dll!(unknown)")
    [region] = desk.query("regions", trace="t.etl")
    assert (region["region"], region["duration_ns"]) == ("Work", 5_000_000)


def test_a_manifest_that_is_given_installed_or_embedded(desk):
    etl = Etl()
    etl.modern(10, PROVIDER, pack("<Q", 1 << 40) + wide("wide"), id=7)
    etl.modern(11, PROVIDER, pack("<I", 16) + wide("narrow"), id=7, pointer=4)
    etl.modern(12, PROVIDER, b"\x01\x02", id=8)
    expected = [
        ("Acme", "Opened", {"Handle": "0x10000000000", "Name": "wide"}),
        ("Acme", "Opened", {"Handle": "0x10", "Name": "narrow"}),
        ("Acme", "Event8", {"undecoded": "0102"}),
    ]

    def decoded(*options):
        return [
            (row["provider"], row["event"], row["fields"]) for row in events(desk, etl, *options)
        ]

    [*_, unknown] = events(desk, etl)
    assert (unknown["provider"], unknown["id"], unknown["pid"]) == (PROVIDER, 8, 8)
    assert "fields are unknown: 3." in desk.run("xlens", "query", "t.etl", "events").stderr
    (desk.folder / "acme.man").write_text(MANIFEST)
    assert decoded("--manifest", "acme.man") == expected
    desk.run("wevtutil", "im", "acme.man")
    assert decoded() == expected
    desk.run("wevtutil", "um", "acme.man")
    for index, piece in [(1, MANIFEST[99:]), (0, MANIFEST[:99]), (0, MANIFEST[:99])]:
        head = pack("<4BHH", 1, 1, 0, 0x5B, 2, index)
        etl.modern(20, PROVIDER, head + piece.encode(), id=65534, opcode=254)
    assert decoded("--where", "id<9") == expected


def test_the_metadata_of_a_merge(desk):
    texts, properties = bytearray(), [
        (0, "Count", 6, 0, None, 1, 2),
        (0x1 | 0x4, "Items", 3, 2, None, 0, 0),
        (0, "Colour", 8, 0, "Colours", 1, 4),
        (0, "Size", 4, 0, None, 1, 1),
        (0x2, "Data", 14, 0, None, 1, 3),
    ]

    def offset(text):
        texts.extend(wide(text or ""))
        return 112 + 24 * len(properties) + len(texts) - len(wide(text)) if text else 0

    info = guid(PROVIDER) + bytes(16) + pack("<HB13x", 7, 0)
    names = ["Acme", None, None, None, "Paint ", None, "Painted %1 things ", None]
    info += pack("<9I16xII4x", 0, *map(offset, names), len(properties), 3)
    for flags, name, in_type, out_type, values, count, length in properties:
        info += pack(
            "<IIHHIHH4x", flags, offset(name), in_type, out_type, offset(values), count, length
        )
    etl = Etl()
    etl.modern(10, PROVIDER, pack("<HBBBBBI", 2, 1, 0xAA, 2, 0xBB, 0xCC, 5), id=7)
    etl.classic(0, METADATA, 32, info + texts, cpu=1)
    colours = pack("<4I2I", 24, 1, 1, 0, 24 + 16, 5) + wide("Colours") + wide("Red ")
    etl.classic(0, METADATA, 33, guid(PROVIDER) + colours, cpu=1)
    [row] = events(desk, etl)
    assert (row["provider"], row["event"], row["message"]) == ("Acme", "Paint", "Painted 2 things")
    assert row["fields"] == {
        "Count": 2,
        "Items": [{"Size": 1, "Data": "aa"}, {"Size": 2, "Data": "bbcc"}],
        "Colour": "Red",
    }


def test_classic_string_wpp_and_other_kernel_records(desk):
    mof = ROOT / "tests" / "manifests" / "till.mof"
    etl = Etl()
    etl.classic(10, "c48f2b67-0e93-45a1-8d5c-3b7e6a90f124", 10, pack("<I", 3), 1, pid=8, tid=12)
    etl.modern(11, PROVIDER, wide("hello"), flags=4)
    message = guid(PROVIDER) + pack("<QII", etl.ticks(12), 12, 8) + b"\x2a"
    etl.add(0, pack("<HBBHH", 8 + len(message), 0, 0x90, 33, 0x02 | 0x08 | 0x20) + message)
    peers = bytes([10, 0, 0, 9, 10, 0, 0, 1]) + pack(">HH", 443, 50000)
    etl.kernel(13, TCP, 13, pack("<II", 8, 0) + peers + bytes(12))
    etl.kernel(14, 0x1A, 33, b"\x07")
    classic, string, wpp, disconnect, other = events(desk, etl, "--manifest", mof)
    assert (classic["provider"], classic["fields"]) == ("Till", {"Key": 3})
    assert string["fields"] == {"Text": "hello"}
    assert (wpp["time_ns"], wpp["id"], wpp["fields"]) == (12_000_000, 33, {"undecoded": "2a"})
    assert (disconnect["event"], disconnect["fields"]["daddr"]) == ("TcpIp/Disconnect", "10.0.0.9")
    assert (other["event"], other["fields"]) == ("Group26/33", {"undecoded": "07"})


def test_dotnet_methods_name_their_code_while_it_is_theirs(desk):
    etl = Etl()
    etl.program(8, "app.exe", {12: ""})
    for ms, event, name in [(10, 143, "First"), (30, 144, "First"), (50, 143, "Second")]:
        method = pack("<3Q3I", 1, 2, 0x5000, 0x40, 0, 8) + wide("My.Class") + wide(name)
        etl.modern(ms, RUNTIME, method, id=event)
    for ms in (20, 40, 60):
        etl.sample(ms, 12, 0x5010)
    etl.save(desk.folder / "t.etl")
    assert [row["function"] for row in desk.query("samples", trace="t.etl")] == [
        "My.Class.First",
        "(unknown)",
        "My.Class.Second",
    ]
