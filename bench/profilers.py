"""xlens and perf behind one interface. Both sample every millisecond by timer, with stacks."""
import json
import os
import re
import shlex
import signal
import subprocess
from abc import ABC, abstractmethod
from collections import Counter

from programs import run

# perf often stops a frame or two short of _start, and is not marked down for it.
FIRST_FRAMES = re.compile(r" (__libc_start_\w*|_dl_start(_user)?|_start|_*(GI___)?clone3?)\b")


class Profiler(ABC):
    trace: str

    @abstractmethod
    def record(self, command: str) -> str:
        """Returns the command's output."""

    @abstractmethod
    def attach(self, pid: int) -> int:
        """Returns the recorder's pid once events flow."""

    @abstractmethod
    def stop(self) -> None:
        """Returns once the trace is closed."""

    @abstractmethod
    def report_command(self) -> list[str]:
        ...

    @abstractmethod
    def stack_ends(self) -> Counter[str]:
        """Samples by "whole", "cut" and "none"."""

    @abstractmethod
    def functions(self) -> Counter[str]:
        """Samples by function."""


class Xlens(Profiler):
    trace = "trace.xlens"
    OPTIONS = ["-e", "SysProf", "-o", trace]

    def record(self, command: str) -> str:
        return run("xlens", "record", *self.OPTIONS, "--", *shlex.split(command))

    def attach(self, pid: int) -> int:
        run("xlens", "start", *self.OPTIONS, "-p", str(pid))
        return int(json.loads(run("xlens", "sessions", "--format=json"))[0]["pid"])

    def stop(self) -> None:
        run("xlens", "stop")

    def report_command(self) -> list[str]:
        return ["xlens", "report", self.trace, "top-down", "--min-percent=0"]

    def count_by(self, column: str) -> Counter[str]:
        rows = json.loads(
            run("xlens", "query", self.trace, "samples", "--by", column, "--format=json")
        )
        return Counter({row[column]: row["count"] for row in rows})

    def stack_ends(self) -> Counter[str]:
        return self.count_by("stack_end")

    def functions(self) -> Counter[str]:
        return self.count_by("function")


class Perf(Profiler):
    trace = "perf.data"
    RECORD = [
        "perf",
        "record",
        "-q",
        "-e",
        "cpu-clock",
        "-c",
        "1000000",
        "--call-graph",
        "dwarf",
        "--no-bpf-event",
        "-o",
        trace,
    ]

    def record(self, command: str) -> str:
        return run(*self.RECORD, "--", *shlex.split(command))

    def attach(self, pid: int) -> int:
        (commands, to_perf), (from_perf, answers) = os.pipe(), os.pipe()
        self.recorder = subprocess.Popen(
            [*self.RECORD, "-p", str(pid), "-D", "-1", f"--control=fd:{commands},{answers}"],
            pass_fds=[commands, answers],
            stderr=subprocess.DEVNULL,
        )
        os.close(answers)
        os.write(to_perf, b"enable\n")
        if not os.read(from_perf, 16):
            raise RuntimeError("perf record did not start")
        return self.recorder.pid

    def stop(self) -> None:
        self.recorder.send_signal(signal.SIGINT)
        self.recorder.wait()

    def report_command(self) -> list[str]:
        return ["perf", "report", "-i", self.trace, "--stdio", "--no-inline"]

    def stack_ends(self) -> Counter[str]:
        """A stack counts as whole once it reaches the C library's or the loader's start."""
        script = run(
            "perf",
            "script",
            "-i",
            self.trace,
            "--no-inline",
            "--max-stack=8192",
            "-F",
            "tid,ip,sym,dso",
        )
        ends: Counter[str] = Counter()
        for sample in filter(str.strip, script.split("\n\n")):
            user_frames = [
                line for line in sample.strip().splitlines()[1:] if "[kernel" not in line
            ]
            if FIRST_FRAMES.search("\n".join(user_frames)):
                ends["whole"] += 1
            elif not user_frames or re.search(r" (do_exit|bprm_execve) ", sample):
                ends["none"] += 1
            else:
                ends["cut"] += 1
        return ends

    def functions(self) -> Counter[str]:
        script = run("perf", "script", "-i", self.trace, "--hide-call-graph", "-F", "ip,sym")
        return Counter(line.split()[-1] for line in script.splitlines())
