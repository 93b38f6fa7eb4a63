"""Windows modules and their PDBs, built with clang and lld-link. Nothing here runs them."""
import re
import struct
import subprocess
import uuid
from dataclasses import dataclass
from pathlib import Path

from support import ROOT

SOURCES = ROOT / "tests" / "windows"


@dataclass
class WindowsModule:
    image: Path
    pdb: Path
    guid: uuid.UUID
    age: int
    timestamp: int
    base: int
    size: int
    symbols: dict  # a linker's name to its address, counted from the base

    @property
    def id(self):
        """As a symbol store's folder names the build."""
        return f"{self.guid.hex.upper()}{self.age:X}"


def build_pdb(folder, name="app", source=SOURCES / "app.c", cpu="x86_64", flags=(), debug=True):
    """Makes NAME.dll and NAME.pdb in `folder`. Without `debug`, the PDB has only publics."""
    stem = Path(folder) / name
    image, pdb, listing, code = (Path(f"{stem}.{kind}") for kind in ("dll", "pdb", "map", "obj"))
    subprocess.run(
        ["clang", f"--target={cpu}-pc-windows-msvc", "-O2", "-ffunction-sections", *flags]
        + (["-g", "-gcodeview"] if debug else [])
        + ["-c", source, "-o", code],
        check=True,
    )
    subprocess.run(
        ["lld-link", "/dll", "/noentry", "/nodefaultlib", "/debug", "/opt:noref,noicf", code]
        + [f"/out:{image}", f"/pdb:{pdb}", f"/pdbaltpath:{pdb.name}", f"/map:{listing}"],
        check=True,
    )
    content = image.read_bytes()
    (header,) = struct.unpack_from("<I", content, 0x3C)
    (timestamp,) = struct.unpack_from("<I", content, header + 8)
    (size,) = struct.unpack_from("<I", content, header + 80)
    guid, age = struct.unpack_from("<16sI", content, content.index(b"RSDS") + 4)
    text = listing.read_text()
    base = int(re.search(r"Preferred load address is (\w+)", text)[1], 16)
    rows = re.findall(r"^ (?!0000)\w{4}:\w{8} +(\S+) +(\w{16}) ", text, re.MULTILINE)
    symbols = {symbol: int(address, 16) - base for symbol, address in rows}
    return WindowsModule(image, pdb, uuid.UUID(bytes_le=guid), age, timestamp, base, size, symbols)
