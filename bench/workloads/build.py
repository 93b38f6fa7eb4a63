"""build.py FILES: two jobs compile that many small files between them. Prints the seconds."""
import subprocess
import sys
import tempfile
import time
from pathlib import Path

COMPILE = Path(__file__).with_name("compile.sh")


def main(files: int) -> None:
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        start = time.perf_counter()
        jobs = [
            subprocess.Popen(["sh", COMPILE, str(files // 2)], cwd=folder)
            for folder in (first, second)
        ]
        if any([job.wait() for job in jobs]):
            sys.exit("a job failed")
        print(time.perf_counter() - start)


if __name__ == "__main__":
    main(int(sys.argv[1]))
