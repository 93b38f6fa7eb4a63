"""What strace says that a program did to files. The tests use it too."""
import re
from collections import Counter
from pathlib import Path

CALLS = "read,write,pread64,pwrite64,openat,close,fsync,fdatasync,unlink,newfstatat,ftruncate"
COMMAND = ["strace", "-y", "-s0", f"-etrace={CALLS}"]

LINE = re.compile(r'(\w+)\((?:\w+<(.*?)>)?(?:, )?(?:"([^"]*)")?.* = (-?\d+)(?:<(.*)>)?')


def count_calls(log: Path) -> Counter[tuple[str, str, str]]:
    """By file and system call, the "count" and the "bytes"."""
    totals: Counter[tuple[str, str, str]] = Counter()
    for call, folder, name, result, opened in LINE.findall(log.read_text()):
        file = opened or str(Path(folder) / name)
        if file.startswith("/"):
            totals[file, call, "count"] += 1
            totals[file, call, "bytes"] += int(result) if re.search("read|write", call) else 0
    return +totals


def count_rows(rows: list[dict[str, str]]) -> Counter[tuple[str, str, str]]:
    """The same from `xlens query TRACE files --by file,call`."""
    return +Counter(
        {
            (row["file"], row["call"], measure): int(row[measure])
            for row in rows
            for measure in ["count", "bytes"]
            if row["call"] in CALLS.split(",")
        }
    )
