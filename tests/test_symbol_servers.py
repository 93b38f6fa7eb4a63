"""Symbols are found in folders, zips and servers, by their build alone, and in bounded time."""
import csv
import gzip
import io
import os
import re
import shutil
import subprocess
import threading
import uuid
import zipfile
from collections import Counter

import pytest

from etl_writer import Etl
from support import BUILDS, ROOT, Box, prose
from symbol_servers import Server, cabinet, closed_port, hang, send, stream
from windows_binaries import build_pdb

CORPUS = ROOT.parent / "shared" / "corpus"
NAMED = {"parse": 3, "draw": 1}
UNNAMED = {"(unknown)": 4}
BASE, SPACING = 0x10000000, 0x100000
LINKED = {"moved": ["-pie"], "fixed": ["-no-pie"], "by_lld": ["-no-pie", "-fuse-ld=lld"]}


class Desk:
    """A user with trace.etl, whose samples are in app.dll, and a server that has nothing yet."""

    def __init__(self, box, app, server):
        self.box, self.app, self.server = box, app, server
        self.folder, self.environment, self.run = box.folder, box.environment, box.run
        self.key = f"app.pdb/{app.id}"
        self.pdb = app.pdb.read_bytes()
        self.other_pdb = self.pdb.replace(app.guid.bytes_le, bytes(16))
        self.default_cache = box.folder / "home/.cache/xlens/symbols"
        self.environment.update(HOME=str(box.folder / "home"), TMPDIR=str(box.folder / "tmp"))
        (box.folder / "tmp").mkdir()
        self.write_trace({"app.pdb": 1})

    def write_trace(self, weights, path="trace.etl"):
        """A module for each PDB's name, all with app.dll's code and identity; None has none."""
        etl = Etl()
        etl.program(8, "app.exe", {12: "main"})
        parse, draw, run = (self.app.symbols[name] for name in ["parse", "draw", "run"])
        ms = 0
        for index, (name, weight) in enumerate(weights.items()):
            base = BASE + index * SPACING
            identity = name and (name, str(self.app.guid), self.app.age)
            etl.image(8, base, self.app.size, rf"C:\App\app{index or ''}.dll", identity)
            for ms, address in enumerate([parse, parse, parse, draw] * weight, ms + 1):
                etl.sample(ms, 12, base + address + 1, base + run + 2)
        self.put(path, etl.to_bytes())

    def put(self, path, content):
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(content)

    def files(self, folder):
        """But for the remembered misses."""
        top = self.folder / folder
        paths = (str(path.relative_to(top)) for path in top.rglob("*") if path.is_file())
        return sorted(path for path in paths if ".xlens-misses" not in path)

    def names(self, *options, trace="trace.etl"):
        rows = self.box.json("query", trace, "samples", "--by=function", *options)
        return {row["function"]: row["count"] for row in rows}

    def modules(self, *options, trace="trace.etl"):
        return {row["module"]: row for row in self.box.json("report", trace, "symbols", *options)}

    def search(self, path, *options):
        """What became of app.dll: its status, and the outcomes as one text."""
        row = self.modules("--symbols", path, *options)["app.dll"]
        return row["status"], "; ".join(attempt["outcome"] for attempt in row["tried"])


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return build_pdb(tmp_path_factory.mktemp("app"))


@pytest.fixture
def desk(box, app):
    server = Server(box.folder / "served")
    yield Desk(box, app, server)
    server.close()
    assert not list((box.folder / "tmp").iterdir())


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    """Of three stripped programs, which are then removed. Their full builds are in full/."""
    if os.geteuid() != 0:
        pytest.skip("recording needs root")
    box = Box(BUILDS["optimised"], tmp_path_factory.mktemp("recording"))
    (box.folder / "full").mkdir()
    for name, flags in LINKED.items():
        box.compile("spin.c", f"full/{name}", "-g", f"-DSPINNER=in_{name}", *flags)
        box.run("strip", "-o", name, f"full/{name}")
    box.sample("sh -c './moved 40; ./fixed 40; ./by_lld 40; rm moved fixed by_lld'")
    return box.folder


def breakpad(identity, name, functions, system="windows"):
    """`functions` has each one's name, address and size."""
    lines = [f"MODULE {system} x86_64 {identity} {name}", "FILE 0 made.c"]
    for function, address, size in sorted(functions, key=lambda row: row[1]):
        lines += [f"FUNC {address:x} {size:x} 0 {function}", f"{address:x} {size:x} 7 0"]
    return "\n".join(lines + [""]).encode()


def app_breakpad(app):
    return breakpad(app.id, "app.pdb", [(name, app.symbols[name], 4) for name in NAMED])


def build_id_of(path):
    return re.search(
        r"Build ID: (\w+)", subprocess.check_output(["readelf", "-n", path], text=True)
    )[1]


def linux_names(desk, recording, *options):
    return set(desk.names("--where=function~^in_", *options, trace=recording / "trace.xlens"))


def test_folders_of_every_layout(desk):
    packed = cabinet("app.pdb", desk.pdb)
    desk.put("elsewhere/any", desk.pdb)
    desk.put("tiers/index2.txt", b"")
    layouts = {
        "flat/APP.PDB": desk.pdb,
        "packed/app.pd_": packed,
        "text/app.sym": app_breakpad(desk.app),
        f"store/App.pdb/{desk.app.id.lower()}/app.PDB": desk.pdb,
        f"tiers/ap/{desk.key}/app.pd_": packed,
        f"pointer/{desk.key}/file.ptr": f"PATH:{desk.folder}/elsewhere/any\r\n".encode(),
    }
    for path, content in layouts.items():
        desk.put(path, content)
        assert desk.names("--symbols", "nowhere;;" + path.split("/")[0]) == NAMED, path
    assert not (desk.folder / "home").exists()


def test_symbols_beside_the_trace_need_no_option(desk):
    for folder, place in enumerate(["", "Symbols/", f"t.etl.NGENPDB/{desk.key}/"]):
        desk.write_trace({"app.pdb": 1}, f"{folder}/t.etl")
        desk.put(f"{folder}/{place}app.pdb", desk.pdb)
        assert desk.names(trace=f"{folder}/t.etl") == NAMED


def test_symbols_in_the_traces_zip_come_first(desk):
    desk.put("app.pdb", desk.pdb)
    with zipfile.ZipFile(desk.folder / "t.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x86/app.pdb", desk.other_pdb)
        archive.write(desk.folder / "trace.etl", "trace.etl")
        archive.writestr("symbols\\x64\\APP.pdb", desk.pdb)
    row = desk.modules(trace="t.zip")["app.dll"]
    assert (row["status"], row["from"]) == ("named", "APP.pdb in t.zip")
    assert [attempt["outcome"][:11] for attempt in row["tried"]] == ["wrong build", "found"]
    (desk.folder / "app.pdb").unlink()
    desk.run("xlens", "merge", "t.zip", "-o", "merged.xlens")
    assert desk.names(trace="merged.xlens") == NAMED


def test_a_download_goes_to_every_cache_on_its_left(desk):
    desk.put(f"served/{desk.key}/app.pdb", desk.pdb)
    desk.put("near/index2.txt", b"")
    path = f"Cache*all;SymSrv*symsrv.dll*near*far*{desk.server.url}/"
    result = desk.run("xlens", "report", "trace.etl", "function", "--symbols", path)
    assert "parse" in result.stdout and "fetched those of app.dll" in result.stderr
    assert desk.files("all") == desk.files("far") == [f"{desk.key}/app.pdb"]
    assert desk.files("near") == [f"ap/{desk.key}/app.pdb", "index2.txt"]
    assert desk.names("--symbols", "srv*new*far") == NAMED
    assert (desk.folder / "new" / desk.key / "app.pdb").read_bytes() == desk.pdb
    assert desk.names("--symbols", path) == NAMED
    assert desk.server.requests == [f"/{desk.key}/app.pdb"]


def test_the_default_cache(desk):
    desk.put(f"served/{desk.key}/app.pdb", desk.pdb)
    for start in ["srv*", "SRV**", "cache*;srv*", r"srv*c:\symbols*"]:
        desk.environment["_NT_SYMBOL_PATH"] = start + desk.server.url
        result = desk.run("xlens", "report", "trace.etl")
        assert "parse" in result.stdout and desk.files("home/.cache/xlens/symbols")
        shutil.rmtree(desk.default_cache)
    assert rf"c:\symbols is a Windows path, so {desk.default_cache} stands in" in result.stderr
    assert sorted(os.listdir(desk.folder)) == ["home", "served", "tmp", "trace.etl"]


def test_a_path_with_quotes_and_a_tilde(desk):
    desk.put("home/pdbs/app.pdb", desk.pdb)
    assert desk.names("--symbols", ' "cache*~/kept;~/pdbs" ') == NAMED
    assert desk.files("home/kept") == [f"{desk.key}/app.pdb"]


def test_mistakes_in_a_path(desk):
    for path in ["svr*cache", "srv*ftp://127.0.0.1/"]:
        assert path in desk.run("xlens", "info", "trace.etl", "--symbols", path, status=2).stderr
    desk.put("flat/app.pdb", desk.pdb)
    desk.environment.update(_NT_SYMBOL_PATH=r"svr*cache;C:\Own", _NT_ALT_SYMBOL_PATH="flat")
    result = desk.run("xlens", "report", "trace.etl")
    assert "parse" in result.stdout
    assert "'svr*cache'" in result.stderr and r"C:\Own is not a folder" in result.stderr


def test_each_way_that_a_server_gives_a_file(desk):
    url, key = desk.server.url, desk.key
    desk.put("served/storage/blob", desk.pdb)
    desk.put(f"served/packed/{key}/app.pd_", cabinet("app.pdb", desk.pdb))
    desk.put(f"served/pointer/{key}/file.ptr", f"PATH:{url}/storage/blob".encode())
    desk.put("served/tiers/index2.txt", b"")
    desk.put(f"served/tiers/ap/{key}/app.pdb", desk.pdb)
    desk.server.answers = {
        "^/redirect/": send(b"", 302, Location="/storage/blob"),
        "^/mozilla/.*/app.sym$": send(
            gzip.compress(app_breakpad(desk.app)), Content_Encoding="gzip"
        ),
    }
    for way in ["packed", "pointer", "tiers", "redirect", "mozilla"]:
        assert desk.names("--symbols", f"srv*{way}*{url}/{way}") == NAMED, way
        assert desk.files(way) == [f"{key}/app.{'sym' if way == 'mozilla' else 'pdb'}"]


def test_a_server_that_lies_gives_no_name_and_nothing_is_cached(desk):
    desk.put("private/blob", desk.pdb)
    desk.put("served/blob", desk.pdb)
    other_name = desk.server.url.replace("127.0.0.1", "localhost")
    older = app_breakpad(desk.app).replace(desk.app.id.encode(), desk.app.id.encode() + b"0")
    lies = {
        "/guid/.*pdb$": (send(desk.other_pdb), "wrong build"),
        "/age/.*sym$": (send(older), "wrong build"),
        "/page/": (send(b"<html>Please sign in</html>"), "HTML"),
        "/endless/.*pdb$": (stream(b"", bytes(1 << 16), 0), "not a symbol file"),
        "/short/.*pdb$": (send(desk.pdb[:5000], Content_Length=len(desk.pdb)), "remaining"),
        "/broken/": (send(b"", 500), "HTTP 500"),
        "/loop/.*pdb$": (send(b"", 302, Location="app.pdb"), "redirects"),
        "/file/.*pdb$": (send(b"", 302, Location=f"file://{desk.folder}/private/blob"), '"file"'),
        "/local/.*ptr$": (send(f"PATH:{desk.folder}/private/blob".encode()), "not on that server"),
        "/host/.*ptr$": (send(f"PATH:{other_name}/blob".encode()), "not on that server"),
    }
    desk.server.answers = {pattern: answer for pattern, (answer, _) in lies.items()}
    stores = {f"{desk.server.url}/{key.split('/')[1]}/": said for key, (_, said) in lies.items()}
    row = desk.modules("--symbols", ";".join(f"srv*cache*{url}" for url in stores))["app.dll"]
    for url, said in stores.items():
        assert any(url in one["place"] and said in one["outcome"] for one in row["tried"]), url
    assert row["status"] == "unnamed" and desk.files("cache") == []
    assert "/blob" not in desk.server.requests


def test_a_miss_is_remembered_for_a_while_but_a_failure_is_not(desk):
    path = f"srv*cache*{desk.server.url}"
    desk.server.answers = {"": send(b"", 503)}
    assert "HTTP 503" in desk.search(path)[1]
    desk.server.answers = {}
    assert "HTTP 404" in desk.search(path)[1]
    desk.put(f"served/{desk.key}/app.pdb", desk.pdb)
    desk.server.requests.clear()
    assert "remembered" in desk.search(path)[1] and desk.server.requests == []
    [miss] = (desk.folder / "cache/.xlens-misses").iterdir()
    os.utime(miss, (0, miss.stat().st_mtime - 601))
    assert desk.search(path)[0] == "named" and not miss.exists()


def test_a_damaged_cache_is_mended_and_an_unwritable_one_is_no_obstacle(desk):
    desk.put(f"served/{desk.key}/app.pdb", desk.pdb)
    desk.put(f"cache/{desk.key}/app.pdb", desk.pdb[:100])
    path = f"srv*trace.etl/cache*cache*{desk.server.url}"
    result = desk.run("xlens", "report", "trace.etl", "--symbols", path)
    assert "parse" in result.stdout and "app.pdb is not cached" in result.stderr
    assert (desk.folder / "cache" / desk.key / "app.pdb").read_bytes() == desk.pdb


@pytest.mark.parametrize("answer", [hang, stream(b"MODULE ", b"x", 0.02)], ids=["hang", "trickle"])
def test_a_slow_server_does_not_block_a_report(desk, answer):
    desk.server.answers = {"": answer}
    question = [f"srv*cache*{desk.server.url}", "--symbol-timeout=600ms"]
    status, outcomes = desk.search(*question)
    assert status == "unnamed" and "timed out" in outcomes and desk.files("cache") == []
    assert re.search("not asked: timed out.*remembered", desk.search(*question)[1])
    desk.server.answers = {"": send(desk.pdb)}
    assert desk.search(question[0])[0] == "named"


def test_a_server_that_is_down_is_passed_over_and_its_password_is_not_shown(desk):
    desk.put(f"served/{desk.key}/app.pdb", desk.pdb)
    with closed_port() as url:
        path = f"srv*{url.replace('//', '//me:secret@')};srv*{desk.server.url}"
        result = desk.run("xlens", "report", "trace.etl", "symbols", "--symbols", path)
    assert f"names from {desk.server.url}/{desk.key}/app.pdb" in result.stdout
    assert url in result.stderr and "secret" not in result.stdout + result.stderr


def test_the_hottest_are_fetched_first_and_six_at_once(desk):
    desk.write_trace({f"m{weight}.pdb": weight for weight in [2, 9, 1, 7, 5, 3, 8, 4, 6]})
    together = threading.Barrier(6, timeout=9)

    def answer(handler):
        if len(desk.server.requests) <= 6:
            together.wait()
        handler.reply(200, desk.pdb)

    desk.server.answers = {"": answer}
    rows = desk.modules("--symbols", f"srv*{desk.server.url}", "--where=status=named")
    assert [row["samples"] for row in rows.values()] == list(range(36, 0, -4))
    assert sorted(path[2] for path in desk.server.requests[:6]) == list("456789")


def test_names_from_a_trace_stay_in_the_cache_and_the_url(desk):
    odd = "a b?c#d%2e@é.pdb"
    desk.write_trace(dict.fromkeys([odd, "..", "..x.pdb", "x\n.pdb", "x" * 300, "../../up.pdb"], 1))
    desk.put("deep/cache/index2.txt", b"")
    desk.server.answers = {"": send(desk.pdb)}
    desk.names("--symbols", f"srv*deep/cache*{desk.server.url}/top")
    escaped = "a%20b%3Fc%23d%252e%40%C3%A9.pdb"
    assert sorted(desk.server.requests) == [
        f"/top/{name}/{desk.app.id}/{name}" for name in [escaped, "up.pdb"]
    ]
    assert desk.files(".") == [
        f"deep/cache/a /{odd}/{desk.app.id}/{odd}",
        "deep/cache/index2.txt",
        f"deep/cache/up/up.pdb/{desk.app.id}/up.pdb",
        "trace.etl",
    ]


def test_servers_are_asked_only_when_names_are_shown(desk):
    desk.environment["_NT_SYMBOL_PATH"] = f"srv*{desk.server.url}"
    desk.put(f"served/{desk.key}/app.pdb", desk.pdb)
    for command in [
        "xlens info trace.etl",
        "xlens report trace.etl module",
        "xlens report trace.etl --symbol-timeout 0",
        "xlens query trace.etl processes --format json",
        "xlens query trace.etl samples --by process",
        "xperf -i trace.etl -a profile -detail",
        "xperf -i trace.etl -symbols cacheonly",
    ]:
        desk.run(*command.split())
        assert desk.server.requests == [], command
    [row] = desk.box.json("query", "trace.etl", "samples", "--by=pid", "--where=stack~draw")
    assert row["count"] == 1


def test_stacks_alone_bring_the_names_of_a_listing(desk):
    etl = Etl()
    etl.program(8, "app.exe", {12: "main", 16: "worker"})
    etl.image(8, BASE, desk.app.size, "app.dll", ("app.pdb", str(desk.app.guid), desk.app.age))
    etl.ready(5, 16, by=12)
    etl.stack(5, 12, [BASE + desk.app.symbols["parse"] + 1], pid=8)
    etl.save(desk.folder / "trace.etl")
    desk.put(f"served/{desk.key}/app.pdb", desk.pdb)
    [row] = desk.box.json("query", "trace.etl", "wakeups", "--symbols", f"srv*{desk.server.url}")
    assert row["waker_stack"][-1] == "app.dll!parse"


def test_the_view_says_what_was_tried_in_each_format(desk):
    desk.write_trace({None: 1, "app.pdb": 2})
    desk.put(f"old/app.pdb/{'0' * 33}/app.pdb", b"")
    desk.put("flat/app.pdb", desk.other_pdb)
    question = ["xlens", "report", "trace.etl", "symbols", "--symbols=old;flat;gone"]
    text = desk.run(*question).stdout
    tried = [
        (".", "not found"),
        ("old", "it has only other builds"),
        ("flat/app.pdb", f"wrong build: its id is {'0' * 32}{desk.app.age}"),
        ("gone", "no such folder"),
    ]
    assert "".join(f"  tried   {place}: {outcome}\n" for place, outcome in tried) in text
    assert text.index("app1.dll (samples: 8,") < text.index("app.dll (samples: 4,")
    assert "The trace names no PDB for it" in text
    rows = list(csv.DictReader(io.StringIO(desk.run(*question, "--format=csv").stdout)))
    assert [(row["place"], row["outcome"]) for row in rows if row["module"] == "app1.dll"] == tried
    assert Counter(row["status"] for row in rows) == {"unnamed": 5, "unused": 1}
    overview = prose(desk.box.report(trace="trace.etl"))
    assert "_NT_SYMBOL_PATH" in overview and "xlens report TRACE symbols" in overview


def test_xperf(desk):
    def xperf(words):
        return desk.run("xperf", "-i", "trace.etl", *words.split())

    desk.environment["_NT_SYMBOL_PATH"] = f"srv*cache*{desk.server.url}"
    desk.put(f"served/{desk.key}/app.pdb", desk.pdb)
    heading, row, _ = xperf("-a symcache -quiet -imageid -dbgid").stdout.splitlines()
    assert heading == "TimeDateStamp,  ImageSize, OrigFileName, CodeView Record"
    assert row.split(", ")[1:] == [
        f"0x{desk.app.size:08x}",
        '"app.dll"',
        f'"[RSDS] PdbSig: {{{desk.app.guid}}}; Age: {desk.app.age}; Pdb: app.pdb"',
    ]
    assert desk.server.requests == []
    assert xperf("-symbols -quiet -a symcache -build").stderr == ""
    result = xperf("-symbols verbose cacheonly -a profile -detail")
    assert "app.dll!parse" in result.stdout
    assert f"tried   cache/{desk.key}/app.pdb: found" in result.stderr


def test_merge_and_cut_keep_the_names(desk):
    desk.put(f"served/{desk.key}/app.pdb", desk.pdb)
    path = f"srv*cache*{desk.server.url}"
    desk.run("xlens", "merge", "trace.etl", "-o", "bare")
    desk.run("xlens", "merge", "bare", "--symbols", path, "-o", "merged")
    desk.run("xlens", "cut", "trace.etl", "--range", "0", "1s", "--symbols", path, "-o", "cut")
    desk.run("env", f"_NT_SYMBOL_PATH={path}", "xperf", "-merge", "trace.etl", "by-xperf")
    assert desk.names(trace="bare") == UNNAMED
    for trace in ["merged", "cut", "by-xperf"]:
        assert desk.names(trace=trace) == NAMED
    assert desk.modules(trace="cut")["app.dll"]["from"] == "the trace"


def test_breakpad_for_linux_programs_that_are_gone(desk, recording):
    for name in LINKED:
        program = recording / "full" / name
        guid = bytes.fromhex(build_id_of(program)).ljust(16, b"\0")[:16]  # lld's has 8 bytes
        identity = uuid.UUID(bytes_le=guid).hex.upper() + "0"
        base = int(re.search(r"LOAD +\w+ (\w+)", desk.run("readelf", "-lW", program).stdout)[1], 16)
        rows = re.findall(r"(\w+) (\w+) [Tt] (\w+)", desk.run("nm", "-S", program).stdout)
        functions = [(text, int(at, 16) - base, int(size, 16)) for at, size, text in rows]
        functions.append(("_init", 0x1000, 4))  # which has no size in the symbol table
        content = breakpad(identity, name, functions, "Linux")
        desk.put(f"served/{name}/{identity}/{name}.sym", content)
    assert linux_names(desk, recording) == set()
    options = ["--symbols", f"srv*{desk.server.url}", "--where=line=7"]
    assert linux_names(desk, recording, *options) == {f"in_{name}" for name in LINKED}


def test_merge_improves_the_names_of_stripped_code(desk, recording):
    desk.put("some/fixed", (recording / "full/fixed").read_bytes())
    desk.run("xlens", "merge", recording / "trace.xlens", "--symbols=some", "-o", "merged")
    assert "in_fixed" in desk.names(trace="merged")
    assert desk.names("--where=module=moved", trace="merged") == desk.names(
        "--where=module=moved", trace=recording / "trace.xlens"
    )


def test_a_real_debuginfod(desk, recording):
    """It listens on every address, so it gets a network with only loopback in it."""
    url = "http://127.0.0.1:8002"
    desk.put("one/moved", (recording / "full/moved").read_bytes())
    build_id = build_id_of(desk.folder / "one/moved")
    desk.put(
        "script",
        f"""busybox ip link set lo up
        debuginfod -d :memory: -c 1 -F one 2>/dev/null &
        until busybox wget -qO /dev/null {url}/buildid/{build_id}/debuginfo
        do sleep 0.02; done
        DEBUGINFOD_URLS={url}/ xlens report {recording}/trace.xlens symbols""".encode(),
    )
    text = desk.box.shell("unshare --net sh -e script").stdout
    assert re.search(rf"^moved .*: names.* from {url}$", text, re.MULTILINE)
    assert re.search(rf"^fixed .*\n(  .*\n)*  tried   {url}: not found", text, re.MULTILINE)
    cached = [f"--symbols=debuginfod*{url}", "--symbol-timeout=0", "--where=source~spin"]
    assert linux_names(desk, recording, *cached) == {"in_moved"}


def test_a_debuginfod_that_lies_or_hangs(desk, recording):
    ids = {name: build_id_of(recording / "full" / name) for name in LINKED}
    question = ["--symbols", f"DebugInfoD*cache*{desk.server.url}"]

    def outcomes(*options):
        rows = desk.modules(*question, *options, trace=recording / "trace.xlens")
        return [rows[name]["tried"][-1]["outcome"] for name in LINKED]

    desk.server.answers = {"": hang}
    assert all("timed out" in text or "limit" in text for text in outcomes("--symbol-timeout=0.2"))
    desk.server.answers = {
        ids["moved"]: send((recording / "full/fixed").read_bytes()),
        ids["fixed"]: send(b"<html>Please sign in</html>"),
        ids["by_lld"]: stream(b"", bytes(4096), 0.01, announced=1 << 40),
    }
    wrong, page, huge = outcomes()
    assert wrong == f"wrong build: its id is {ids['fixed']}" and "HTML" in page
    assert "larger than" in huge
    assert desk.files("cache") == []


@pytest.mark.skipif(not CORPUS.exists(), reason=f"there is no corpus in {CORPUS}")
def test_a_real_trace_with_its_ngen_pdb(desk):
    import zstandard

    for source, path in [
        ("etl/win7-x64-perfview.etl", "real.etl"),
        ("pdb/mscorlib.ni.pdb", "real.etl.NGENPDB/mscorlib.ni.pdb"),
    ]:
        with zstandard.open(CORPUS / f"{source}.zst") as packed:
            desk.put(path, packed.read())
    rows = desk.box.json("query", "real.etl", "samples", "--by=stack")
    frames = {frame for row in rows for frame in row["stack"]}
    assert any(frame.startswith("mscorlib.ni.dll!System.") for frame in frames)
