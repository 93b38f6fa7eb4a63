"""PDBs and Breakpad files, against LLVM's tools and against each other."""
import ctypes
import json
import os
import random
import re
import struct
import subprocess
from collections import Counter, namedtuple

import pytest
import zstandard

from pdb_streams import DBI, IDS, INFO, OMAP_TO_SOURCE, ORIGINAL_SECTIONS, SECTIONS
from pdb_streams import Streams, record, words
from support import ROOT
from windows_binaries import SOURCES, build_pdb

CORPUS = ROOT.parent / "shared" / "corpus"
SHAPES = dict(source=SOURCES / "shapes.cc", flags=["-fno-rtti", "-fno-exceptions"])
PAIR = "Pair<shapes::Square<unsigned int>,shapes::Square<char const *> >"
CODE = range(0x1000, 0x1300)

Level = namedtuple("Level", "function source line")
NOTHING = [Level("", "", 0)]


def run(*command, lines=()):
    text = "".join(f"{line}\n" for line in lines)
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


class Reader:
    def __init__(self, build):
        self.program = build / "tests" / "unit" / "look-up"

    def attempt(self, path, addresses=()):
        result = subprocess.run(
            [self.program, path],
            input="".join(f"{address:x}\n" for address in addresses),
            capture_output=True,
            text=True,
            errors="replace",
            timeout=60,
            env={**os.environ, "UBSAN_OPTIONS": "halt_on_error=1", "G_SLICE": "always-malloc"},
        )
        assert result.returncode in (0, 1) and result.stderr.count("\n") <= 1, result.stderr
        return result

    def id(self, path):
        return self.attempt(path).stdout.strip()

    def find(self, path, addresses, warning=""):
        """The levels at each address, outermost first."""
        result = self.attempt(path, addresses)
        assert (result.returncode, result.stderr.strip()) == (0, warning)
        rows = [line.split("\t") for line in result.stdout.splitlines()[1:]]
        assert len(rows) == len(addresses)
        return [list(map(Level, row[::3], row[1::3], map(int, row[2::3]))) for row in rows]

    def functions(self, path, addresses, warning=""):
        return [levels[0].function for levels in self.find(path, addresses, warning)]

    def refusal(self, path):
        result = self.attempt(path)
        assert result.returncode == 1
        return result.stderr


@pytest.fixture
def reader(build):
    return Reader(build)


@pytest.fixture(scope="module")
def shapes(tmp_path_factory):
    return build_pdb(tmp_path_factory.mktemp("shapes"), **SHAPES)


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    return build_pdb(tmp_path_factory.mktemp("app"))


def symbolize(image, addresses):
    text = run("llvm-symbolizer", "--output-style=JSON", "--obj", image, lines=addresses)
    return [
        [Level(f["FunctionName"], f["FileName"], f["Line"]) for f in json.loads(line)["Symbol"]]
        for line in text.splitlines()
    ]


def own_name(function):
    return re.sub(r"<.*>|\(.*", "", function).split("::")[-1].split()[-1]


@pytest.mark.parametrize("cpu", ["x86_64", "i686"])
def test_lines_and_inlined_calls_equal_those_of_dwarf(reader, tmp_path, cpu):
    """One object file has both. LLVM 14 misreads a PDB's inlined lines, but not DWARF's."""
    module = build_pdb(tmp_path, "app", SHAPES["source"], cpu, [*SHAPES["flags"], "-gdwarf"])
    twin = tmp_path / "twin.dll"
    options = ["/dll", "/noentry", "/nodefaultlib", "/debug:dwarf", "/opt:noref,noicf"]
    run("lld-link", *options, tmp_path / "app.obj", f"/out:{twin}")
    assert reader.id(module.pdb) == module.id
    depths = Counter()
    expected = symbolize(twin, [module.base + address for address in CODE])
    for address, levels, frames in zip(CODE, reader.find(module.pdb, CODE), expected):
        if address in module.symbols.values():
            prologue = frames  # which the compiler gives different lines in the two formats
        if frames[0].line and frames != prologue:
            assert [level[1:] for level in levels] == [frame[1:] for frame in reversed(frames)]
            inlined = [own_name(frame.function) for frame in reversed(frames[:-1])]
            assert [own_name(level.function) for level in levels[1:]] == inlined
            depths[len(levels)] += 1
    assert set(depths) == {1, 2, 3, 4} and depths.total() > 300


def test_procedures_equal_llvms(reader, shapes):
    listing = run("llvm-pdbutil", "dump", "--symbols", shapes.pdb)
    rows = re.findall(r"PROC32 .*? `(.*)`\n.* addr = 0001:(\d+), code size = (\d+)", listing)
    expected = dict.fromkeys(CODE, "")
    for name, offset, size in rows:
        for address in range(0x1000 + int(offset), 0x1000 + int(offset) + int(size)):
            expected[address] = name.replace(" dtor'", " destructor'")
    assert len(rows) > 12
    assert reader.functions(shapes.pdb, CODE) == list(expected.values())


def test_inlined_functions_have_their_class_or_namespace(reader, shapes):
    stacks = {tuple(level.function for level in at) for at in reader.find(shapes.pdb, CODE)}
    assert max(stacks, key=len) == (
        "shapes::measure",
        "shapes::Square<int>::area",
        "shapes::detail::scale",
        "shapes::detail::note",
    )


@pytest.mark.parametrize("name, spelt", [(b"{ctor}", "Square<int>"), (b"{dtor}", "~Square<int>")])
def test_msvcs_inlined_constructors_are_named(reader, shapes, tmp_path, name, spelt):
    streams = Streams(shapes.pdb)
    streams[IDS] = streams[IDS].replace(b"area\0\xf3\xf2\xf1", name + b"\0\xf1")
    found = reader.find(streams.write(tmp_path / "a.pdb"), CODE)
    assert f"shapes::Square<int>::{spelt}" in {level.function for at in found for level in at}


@pytest.mark.parametrize("cpu", ["x86_64", "i686"])
def test_publics_are_undecorated(reader, tmp_path, cpu):
    module = build_pdb(tmp_path, cpu=cpu, debug=False, **SHAPES)
    found = reader.functions(module.pdb, [address + 1 for address in module.symbols.values()])
    members = [PAIR, f"~{PAIR}", "operator()", "operator<", "operator char const *", "repeat<-20>"]
    assert set(found) == {f"shapes::{PAIR}::{member}" for member in members} | {
        "operator delete",
        "shapes::measure",
        "shapes::Shape::~Shape",
        "shapes::Shape::`scalar deleting destructor'",
        "standard",
        "fast",
        "vector",
        "_underscored",
        "",  # data, and the function in the anonymous namespace
    }


def test_a_public_stays_within_its_contribution(reader, tmp_path):
    module = build_pdb(tmp_path, debug=False)
    run_start, static_start = module.symbols["run"], module.symbols["draw"]
    assert run_start < static_start
    addresses = [0, 0xFFF, run_start, run_start + 9, static_start, 0x2000, 2**32 + run_start]
    assert reader.functions(module.pdb, addresses) == ["", "", "run", "run", "", "", ""]


@pytest.mark.parametrize("block_size", [512, 8192])
def test_scattered_blocks(reader, shapes, tmp_path, block_size):
    """With small blocks, even the list of the directory's blocks needs more than one."""
    streams = Streams(shapes.pdb)
    streams.append(bytes(128 * 128 * 512))
    scattered = streams.write(tmp_path / "a.pdb", block_size)
    assert reader.find(scattered, CODE) == reader.find(shapes.pdb, CODE)


def test_a_stripped_module_leaves_its_publics(reader, app, tmp_path):
    streams = Streams(app.pdb)
    streams.first_module().clear()
    found = reader.find(streams.write(tmp_path / "a.pdb"), [app.symbols["parse"] + 20])
    assert found == [[Level("parse", "", 0)]]


def test_the_age_is_the_dbi_streams(reader, app, tmp_path):
    streams = Streams(app.pdb)
    streams[INFO][8:12] = words(0x1B)
    streams[DBI][8:12] = words(0x1A)
    assert reader.id(streams.write(tmp_path / "a.pdb")) == app.guid.hex.upper() + "1A"


def test_omap(reader, app, tmp_path):
    """The code is moved to 0x5000, with `parse` cut in two around `run` and some new code."""
    parse, run_start = app.symbols["parse"], app.symbols["run"]
    streams = Streams(app.pdb)
    original = streams.debug_stream(SECTIONS)
    streams.set_debug_stream(SECTIONS, original[:12] + words(0x5000) + original[16:40])
    omap = [0x5000, parse + 32, 0x5040, run_start, 0x5050, 0, 0x5060, parse, 0x5080, 0]
    streams.set_debug_stream(OMAP_TO_SOURCE, words(*omap))
    assert "lacks the original sections" in reader.refusal(streams.write(tmp_path / "a.pdb"))
    streams.set_debug_stream(ORIGINAL_SECTIONS, original)
    before = reader.find(app.pdb, CODE)
    expected = before[32:96] + before[run_start - parse :][:16] + [NOTHING] * 16 + before[:32]
    assert {at[-1].function for at in expected} == {"parse", "mix", "run", ""}
    found = reader.find(streams.write(tmp_path / "a.pdb"), [parse, *range(0x5000, 0x5081)])
    assert found == [NOTHING, *expected, NOTHING]


def test_without_section_headers_or_contributions(reader, app, tmp_path):
    streams = Streams(app.pdb)
    streams.set_debug_stream(SECTIONS, None)
    streams.set_part("contributions", b"")
    assert reader.find(streams.write(tmp_path / "a.pdb"), CODE) == reader.find(app.pdb, CODE)


def test_code_that_only_microsofts_tools_describe(reader, app, tmp_path):
    """The section and its last contribution are made longer, to hold it."""
    streams = Streams(app.pdb)
    streams.debug_stream(SECTIONS)[8:12] = words(0x1000)
    contributions = streams[DBI][streams.part("contributions")]
    streams.set_part("contributions", contributions + words(1, 0x200, 0x100, 0, 0, 0, 0))
    parse, draw, sections = app.symbols["parse"] - 0x1000, app.symbols["draw"] - 0x1000, 0x10001

    def procedure(kind, offset, size, name):
        return record(kind, words(0, 0, 0, size, 0, 0, 0, offset) + b"\1\0\0" + name + b"\0")

    streams.add_symbols(
        record(0x1132, words(0, 0, 16, 0, 0x200, draw, sections))  # separated code
        + record(0x112C, struct.pack("<HH", 0, 5) + words(0x210, parse, sections))  # a trampoline
        + record(0x112C, struct.pack("<HH", 0, 5) + words(0x218, 0x218, sections))  # to itself
        + record(0x1102, words(0, 0, 0, 0x220) + struct.pack("<HHB", 1, 6, 0) + b"Sleep\0")
        + procedure(0x1147, 0x230, 32, b"outer")
        + procedure(0x1146, 0x238, 8, b"_ZN4rust5inner17h5e1b2f6c7d8a9034E")
    )
    expected = {0x20F: "draw", 0x214: "parse", 0x215: "", 0x218: "", 0x225: "Sleep", 0x226: ""}
    expected |= {0x237: "outer", 0x238: "rust::inner", 0x240: "outer", 0x250: ""}
    addresses = [0x1000 + offset for offset in expected]
    assert reader.functions(streams.write(tmp_path / "a.pdb"), addresses) == [*expected.values()]


def test_refusals(reader, app, tmp_path):
    content, path = app.pdb.read_bytes(), tmp_path / "a.pdb"
    for damaged, message in [
        (content[:20], "looks like a PDB that is cut short"),
        (content[:40], "cut short in its header"),
        (content[:-1], f"cut short: it has {len(content) - 1} of its {len(content)} bytes"),
        (content[:32] + words(1000) + content[36:], "its blocks have 1000 bytes"),
        (content[:44] + words(2**32 - 4) + content[48:], "directory of streams is damaged"),
        (content[:52] + words(2**31) + content[56:], "directory of streams is damaged"),
        (app.image.read_bytes(), "looks like a Windows program"),
    ]:
        path.write_bytes(damaged)
        assert message in reader.refusal(path)
    for stream, size, message in [(INFO, 20, "no GUID"), (DBI, 0, "no code"), (DBI, 99, "DBI")]:
        streams = Streams(app.pdb)
        del streams[stream][size:]
        assert message in reader.refusal(streams.write(path))


def test_damaged_procedures_give_a_warning_and_no_wrong_name(reader, tmp_path):
    """All three functions are in one contribution, so the public `run` comes just before `draw`."""
    module = build_pdb(tmp_path, flags=["-fno-function-sections"])
    streams = Streams(module.pdb)
    symbols = streams.first_module()
    struct.pack_into("<H", symbols, symbols.index(b"draw\0") - 39, 0xFFFF)
    addresses = [module.symbols[name] + 1 for name in ("parse", "run", "draw")]
    warning = "some of its procedures are damaged"
    found = reader.functions(streams.write(tmp_path / "a.pdb"), addresses, warning)
    assert found == ["parse", "run", ""]


def test_random_damage_is_survived(reader, shapes, tmp_path):
    chance, outcomes = random.Random(1), Counter()
    for _ in range(16):
        streams = Streams(shapes.pdb)
        for stream in chance.sample([stream for stream in streams if len(stream) > 200], 3):
            for _ in range(len(stream) // 100):
                stream[chance.randrange(len(stream))] = chance.choice([0, 1, 0x7F, 0xFF])
        result = reader.attempt(streams.write(tmp_path / "a.pdb"), CODE[::3])
        outcomes["refused" if result.returncode else "warned" if result.stderr else "read"] += 1
    assert outcomes["warned"] > 4


def unpack_cabinet(path, output):
    library = ctypes.CDLL("libarchive.so.13")
    library.archive_read_new.restype = ctypes.c_void_p
    archive = ctypes.c_void_p(library.archive_read_new())
    library.archive_read_support_format_cab(archive)
    library.archive_read_open_filename(archive, bytes(path), ctypes.c_size_t(1 << 16))
    library.archive_read_next_header(archive, ctypes.byref(ctypes.c_void_p()))
    assert library.archive_read_data_into_fd(archive, output.fileno()) == 0
    library.archive_read_free(archive)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Gives the path of a real file, unpacked."""
    if not CORPUS.is_dir():
        pytest.skip(f"there are no real symbol files in {CORPUS}")
    folder = tmp_path_factory.mktemp("corpus")

    def unpacked(name):
        path = CORPUS / name
        if path.suffix not in (".zst", ".pd_"):
            return path
        with open(folder / path.stem, "wb") as output, open(path, "rb") as packed:
            if path.suffix == ".pd_":
                unpack_cabinet(path, output)
            else:
                zstandard.ZstdDecompressor().copy_stream(packed, output)
        return folder / path.stem

    return unpacked


def expected_of(name):
    return json.loads((CORPUS / "expected" / f"{name}.json").read_text())


def inline_ranges(path):
    """By llvm-pdbutil: depth, inlinee, start, end, and lines since the inlinee's first."""
    depth, bases = 0, set()
    for text in run("llvm-pdbutil", "dump", "--symbols", path).split(" | S_"):
        if match := re.match(r"[GL]PROC32 .*\n.* addr = 0001:(\d+)", text):
            base = 0x1000 + int(match[1])
            is_folded = base in bases  # into an earlier function, whose name its code has
            bases.add(base)
        elif text.startswith("INLINESITE_END"):
            depth -= 1
        elif match := re.match(r"INLINESITE .*\n *inlinee = (\w+)", text):
            depth, line, start, start_line = depth + 1, 0, None, 0
            for step in text.splitlines()[2:]:
                if moved := re.search(r"line (-?\d+)", step):
                    line = int(moved[1])
                for is_end, offset in re.findall(r"code (end )?(0x\w+)", step):
                    address = base + int(offset, 16)
                    if start is not None and address > start and not is_folded:
                        yield depth, match[1], start, address, start_line
                    start, start_line = None if is_end else address, line


@pytest.mark.parametrize("name", ["softokn3.pdb", "WriteArgument.pdb"])
def test_real_pdbs_equal_llvm(reader, corpus, name):
    """
    llvm-symbolizer 14 errs in two ways, where llvm-pdbutil is the judge instead. It mixes the lines
    of functions that were folded into one; and it misplaces or misses inlined ranges.
    """
    path, expected = corpus(f"pdb/{name}.zst"), expected_of(name)
    assert reader.id(path) == re.sub(r"\W", "", expected["GUID"]) + str(expected["dbi_age"])
    lookups = expected["lookups"]
    equal = 0
    for lookup, levels in zip(lookups, reader.find(path, [int(row["rva"], 16) for row in lookups])):
        frames = [
            Level(frame["function"].removesuffix("(void)"), frame["file"], frame["line"])
            for frame in reversed(lookup["frames"])
        ]
        assert [level[:2] for level in levels][: len(frames)] == [frame[:2] for frame in frames]
        assert levels[0].line in [frames[0].line, *lookup["pdbutil_lines_at_nearest_entry"]]
        equal += levels == frames
    assert len(lookups) - equal == {"softokn3.pdb": 12, "WriteArgument.pdb": 2}[name]


@pytest.mark.parametrize("name", ["softokn3.pdb", "WriteArgument.pdb", "dump_syms_regtest64.pdb"])
def test_real_inlined_calls_equal_llvm_pdbutils(reader, corpus, name):
    path = corpus(f"pdb/{name}.zst")
    listing = run("llvm-pdbutil", "dump", "--il", path)
    first_lines = {}
    for inlinee, line in re.findall(r"^ *(0x\w+) \| +(\d+) \|", listing, re.MULTILINE):
        first_lines.setdefault(inlinee, set()).add(int(line))
    ranges = list(inline_ranges(path))
    starts = reader.find(path, [start for _, _, start, _, _ in ranges])
    ends = reader.find(path, [end - 1 for _, _, _, end, _ in ranges])
    assert len(ranges) > 30
    for (depth, inlinee, _, _, line), first, last in zip(ranges, starts, ends):
        assert first[depth] == last[depth]
        assert first[depth].line - line in first_lines[inlinee]


def test_real_ngen_pdb(reader, corpus):
    expected = expected_of("mscorlib.ni.pdb")
    names = {row["rva"]: row["name"] for row in expected["sample_publics"]}
    names |= {int(row["rva"], 16): row["symbol"] for row in expected["most_common_frames"]}
    found = reader.functions(corpus("pdb/mscorlib.ni.pdb.zst"), names)
    assert found == [name.removeprefix("[COLD] ").partition("(")[0] for name in names.values()]


@pytest.mark.parametrize(
    "pdb, breakpad, end",
    [
        ("basic32.pd_", "basic32.sym.zst", 0x53800),
        ("dump_syms_regtest64.pdb.zst", "dump_syms_regtest64.sym", 0xBC00),
    ],
)
def test_real_pdbs_equal_their_breakpad_files(reader, corpus, pdb, breakpad, end):
    pdb, breakpad = corpus(f"pdb/{pdb}"), corpus(f"sym/{breakpad}")
    assert reader.id(pdb) == reader.id(breakpad)
    addresses = range(0x1000, end, 23)
    both = [
        (ours[0], theirs[0])
        for ours, theirs in zip(reader.find(pdb, addresses), reader.find(breakpad, addresses))
        if theirs[0].line
    ]
    assert len(both) > 1500
    assert [ours.function for ours, _ in both] == [theirs.function for _, theirs in both]
    # Of two lines at one address Breakpad keeps the last, and it extends lines over hidden ones.
    assert sum(ours == theirs for ours, theirs in both) > 0.99 * len(both)


def test_real_breakpad_file_with_inlined_calls(reader, corpus):
    (levels,) = reader.find(corpus("sym/basic.full.inlines.sym"), [0x1210])
    assert [(level.function, level.line) for level in levels] == [
        ("foo", 26),
        ("inline_4", 20),
        ("inline_3", 15),
        ("inline_2", 10),
        ("inline_1", 3),
    ]


def test_real_decorated_names_equal_llvms(reader, corpus):
    listing = run("llvm-pdbutil", "dump", "--publics", corpus("pdb/basic32.pd_"))
    names = re.findall(r"`(\?.*)`\n *flags = function", listing)
    ours = run(reader.program, "--names", lines=names).splitlines()
    theirs = [text.splitlines()[1] for text in run("llvm-undname", lines=names).split("\n\n")[:-1]]

    def squeeze(text):
        text = text.replace("ctor'", "structor'").replace("dtor'", "destructor'")
        return re.sub(r"\b(class|struct|enum|union) |(con|de)?(stru)*structor'| ", "", text)

    assert len(names) == len(ours) == len(theirs) > 1000
    for name, declaration in zip(ours, theirs):
        # LLVM gives the whole declaration of a function that a name is local to.
        for part in re.split(r"`|'::`", squeeze(name)):
            assert part in squeeze(declaration)
        assert "?" not in name
