"""Rings that save themselves, and the status line and keys of a terminal."""
import re

import pytest

from support import NOTHING_LEFT, functions

MS = 1_000_000


def saved(box):
    return sorted(path.name for path in box.folder.glob("trace-*"))


@pytest.mark.alone
def test_a_stall_is_saved_and_why_goes_to_it(box):
    box.compile("frames.c", "frames")
    result = box.record(
        "./frames 5 500",
        "--save-on-stall UI:100ms --save-after 250ms --save-spacing 1s --max-saves 2",
    )
    waits = [int(line) for line in result.stdout.split()]
    assert saved(box) == ["trace-stall-1.xlens", "trace-stall-2.xlens"]
    assert result.stderr.count("xlens: saved") == 2 and "--max-saves: 3" in result.stderr
    # The second came too soon after the first, and the last two after the last save.
    for trace, count in zip(saved(box), [1, 3]):
        marks = box.query("marks", trace=trace)
        assert len(marks) == count and "off the CPU for over 100 ms" in marks[-1]["text"]
        assert 250 * MS <= box.info(trace)["duration_ns"] - marks[-1]["time_ns"] < 550 * MS
        answer = box.json("why", trace)
        ui, loader = answer["chain"]
        assert answer["duration_ns"] == pytest.approx(waits[count - 1], abs=2 * MS)
        assert (ui["thread"], loader["thread"]) == ("ui", "loader")
        assert "draw_frame" in functions(ui) and "load_scene" in functions(loader)
        assert 0 < marks[-1]["time_ns"] - ui["time_ns"] < 101 * MS
    assert len(box.marks()) == 5
    assert "stalls" in box.json("why", "trace.xlens", "--limit=5")


def test_a_thread_that_never_comes_back(box):
    result = box.shell(
        """
        sleep 600 &
        xlens start --save-on-stall $!:200ms --save-on-stall absent:1ms --save-after 0s
        until test -e trace-stall-1.xlens; do sleep 0.1; done
        xlens stop; kill $!"""
        + NOTHING_LEFT
    )
    assert f"a trigger saved {box.folder}/trace-stall-1.xlens" in result.stderr
    assert "saw no thread 'absent'" in result.stderr and result.stderr.count("saw no thread") == 1
    assert box.json("why", "trace-stall-1.xlens")["chain"][0]["thread"] == "sleep"


def test_a_paused_thread_has_not_stalled(box):
    box.compile("frames.c", "frames")
    box.record(
        "sh -c './frames 0 3000 & sleep 0.2; xlens pause; sleep 1.2; xlens resume; sleep 0.2'",
        "--save-on-stall ui:1s",
    )
    assert saved(box) == box.marks() == []


def test_marks_and_a_save_that_is_due_at_the_stop(box):
    box.record(
        "sh -c 'xlens mark fine; xlens mark Request Timed Out; xlens mark later'",
        "-e SysProf --save-on-mark 'timed out' --save-after 1h",
    )
    assert saved(box) == ["trace-mark-1.xlens"]
    assert box.marks("trace-mark-1.xlens") == ["fine", "Request Timed Out", "later"]


@pytest.mark.alone
def test_cpu_use(box):
    box.compile("spin.c", "spin")
    box.shell(
        """
        level=$((60 / $(getconf _NPROCESSORS_ONLN)))
        xlens record -e SysProf --save-on-cpu $level%:500ms --save-after 0s --save-spacing 0s -- \\
            sh -c './spin 100; sleep 0.7; xlens mark busy; ./spin 900'"""
    )
    assert saved(box) == ["trace-cpu-1.xlens"]
    busy, fired = box.query("marks")
    assert (
        "CPU use over" in fired["text"] and 290 * MS < fired["time_ns"] - busy["time_ns"] < 600 * MS
    )


TERMINAL = r"""if True:
    import fcntl, os, pty, signal, struct, sys, termios
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    pid, terminal = pty.fork()
    if not pid:
        fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        os.execvp("xlens", sys.argv[2:])
    screen = b""
    for step in sys.argv[1].split(";"):
        awaited, keys = step.encode().split(b">")
        start = len(screen)
        while awaited not in screen[start:]:
            screen += os.read(terminal, 4096)
        os.write(terminal, keys.replace(b"^C", b"\3"))
    assert os.waitstatus_to_exitcode(os.wait()[1]) == 0
    screen += os.read(terminal, 65536)
    assert termios.tcgetattr(terminal)[3] & termios.ECHO
    sys.stdout.buffer.write(screen)
"""


def on_terminal(box, steps, command):
    (box.folder / "terminal.py").write_text(TERMINAL)
    return box.shell(f"python3 terminal.py '{steps}' xlens record -e SysProf {command}").stdout


def test_the_status_line_and_its_keys(box):
    screen = on_terminal(box, "[m]ark>m;mark 1>s;saved>P;paused>^C", "--ring 1M")
    assert re.search(r"recording 0:0\d  \d+ events  \d+ KB  0 lost", screen)
    assert box.marks("trace-saved-1.xlens") == ["mark 1"] and box.info()["paused_ns"] > 0


def test_a_command_keeps_its_input(box):
    screen = on_terminal(box, "events>ms\n", "-- sh -c 'read line; echo got $line'")
    assert "got ms" in screen and "[m]ark" not in screen and box.marks() == []
    assert "\033[1;23r" in screen and screen.rindex("\033[r") > screen.rindex("events  ")
