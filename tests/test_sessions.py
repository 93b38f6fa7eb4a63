"""Starting, marking and stopping, and what happens when that cannot be done."""
import json
import stat

import pytest

from support import AS_NOBODY, NOTHING_LEFT


@pytest.mark.alone
def test_sessions_run_side_by_side_and_outlive_their_starter(box):
    box.compile("spin.c", "spin")
    result = box.shell(
        """
        echo "$(sh -c 'xlens start slow --interval 10ms' 3>&1)" >&2
        xlens mark early
        xlens start fast
        xlens mark begin; ./spin 500; xlens mark the end
        xlens sessions --format json
        xlens stop FAST -o moved.xlens >&2
        xlens mark late
        xlens stop >&2"""
        + NOTHING_LEFT
    )
    assert [session["name"] for session in json.loads(result.stdout)] == ["fast", "slow"]
    assert box.marks("slow.xlens") == ["early", "begin", "the end", "late"]
    assert box.marks("moved.xlens") == ["begin", "the end"]
    assert not (box.folder / "fast.xlens").exists()
    for trace in ["slow.xlens", "moved.xlens"]:
        [spin] = box.json(
            "query",
            trace,
            "samples",
            "--by=process",
            "--where=process=spin",
            "--range",
            "begin",
            "the end",
        )
        assert spin["weight_ns"] == pytest.approx(500_000_000, rel=0.15)
        assert box.info(trace)["complete"]


def test_a_recorded_command_can_mark(box):
    box.record("sh -c 'xlens mark same; xlens mark same'")
    assert box.marks("trace.xlens") == ["same", "same"]
    assert (
        "2 marks"
        in box.run("xlens", "report", "trace.xlens", "--range", "0", "same", status=2).stderr
    )


def test_an_older_trace_is_kept(box):
    box.shell(
        """
        xlens record -e SysProf -- xlens mark old
        xlens record -e SysProf -- no-such-program && exit 1
        xlens start -e SysProf; xlens mark new
        xlens record -e SysProf -- xlens mark beside
        xlens stop"""
        + NOTHING_LEFT
    )
    assert {path.name: box.marks(path) for path in box.folder.glob("trace*")} == {
        "trace.xlens.old": ["old"],
        "trace.xlens": ["new", "beside"],
        "trace-2.xlens": ["beside"],
    }


@pytest.mark.parametrize(
    "mishap, path", [("rm -r d", "d/t"), ("mv d/t u", "u"), ("ln d/t u; rm d/t", "d/t")]
)
def test_a_trace_outlasts_its_name(box, mishap, path):
    result = box.shell(
        f"mkdir d; xlens start -e SysProf -o d/t; xlens mark kept; {mishap}; xlens stop"
    )
    assert result.stdout == f"{box.folder / path}\n"
    assert box.marks(path) == ["kept"]


def test_stop_finds_a_session_that_ended_by_itself(box):
    box.shell(
        """xlens start -e SysProf --duration 100ms
        while xlens mark poll 2>/dev/null; do sleep 0.2; done
        xlens record -e SysProf -- xlens mark later
        xlens stop -o t"""
        + NOTHING_LEFT
    )
    assert box.marks("trace.xlens") == ["later"] and "later" not in box.marks("t")
    assert box.info("t")["complete"] and box.info("t")["duration_ns"] < 10**9


@pytest.mark.parametrize("command, status", [("", 0), ("-- sleep 60", 130)])
def test_ctrl_c_stops_cleanly(box, command, status):
    (box.folder / "terminal.py").write_text(
        f"""if True:
        import os, pty, signal, time
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        pid, terminal = pty.fork()
        if not pid:
            os.execvp("xlens", "xlens record -e SysProf {command}".split())
        while not os.path.exists("trace.xlens"):
            time.sleep(0.05)
        os.write(terminal, b"\\3")
        assert os.waitstatus_to_exitcode(os.wait()[1]) == {status}"""
    )
    box.shell("python3 terminal.py" + NOTHING_LEFT)
    assert box.info()["complete"]


def test_a_terminated_recording_is_not_a_success(box):
    box.shell("xlens record -e SysProf -- sh -c 'kill $PPID; exec sleep 600'", status=143)
    assert box.info()["complete"]


def test_two_recordings_start_at_once(box):
    box.shell("xlens record -e SysProf -- sleep 2 & xlens record -e SysProf -- sleep 2; wait $!")
    assert box.info("trace.xlens")["complete"] and box.info("trace-2.xlens")["complete"]


def test_a_duration_ends_the_command_too(box):
    box.shell("xlens record -e SysProf --duration 300ms -- sleep 600" + NOTHING_LEFT)
    assert box.info()["duration_ns"] >= 299_000_000


def test_traces_and_sockets_are_private(box):
    result = box.shell(
        f"""
        umask 0; mkdir run; cp "$(command -v xlens)" .
        SUDO_UID=1234 SUDO_GID=4321 xlens start -e SysProf
        stat -c %a run/*
        {AS_NOBODY} ./xlens mark intruder && exit 1
        {AS_NOBODY} ./xlens stop kernel && exit 1
        xlens stop >&2"""
    )
    assert result.stdout.split() == ["600", "600"]
    status = (box.folder / "trace.xlens").stat()
    assert (status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode)) == (1234, 4321, 0o600)
    assert box.marks("trace.xlens") == []


def test_analysis_needs_no_privilege(box):
    box.compile("spin.c", "spin")
    result = box.shell(
        f"""cp "$(command -v xlens)" .
        SUDO_UID=65534 SUDO_GID=65534 xlens record -- ./spin 100
        {AS_NOBODY} ./xlens report trace.xlens"""
    )
    assert "spinner" in result.stdout


@pytest.mark.parametrize(
    "command, status, words",
    [
        (f"{AS_NOBODY} ./xlens start", 1, ["privilege", "sudo"]),
        (f"{AS_NOBODY} ./xlens record -- touch ran", 1, ["privilege", "sudo"]),
        ("unshare -Ur xlens start", 1, ["refused", "root"]),
        ("setarch --uname-2.6 xlens start", 1, ["too old", "6.1"]),
        (
            "unshare -m sh -c 'mount -t tmpfs x /sys/kernel/btf; xlens start'",
            1,
            ["BTF", "CONFIG_DEBUG_INFO_BTF"],
        ),
        ("unshare -pf xlens start", 1, ["/proc", "--mount-proc"]),
        ("xlens start -e PROFLE", 2, ["PROFLE", "did you mean PROFILE"]),
        ("xlens start -e REGISTRY", 2, ["REGISTRY", "providers"]),
        ("xlens start --stacks profil", 2, ["did you mean Profile"]),
        ("xlens start --intervl 1ms", 2, ["did you mean --interval"]),
        ("xlens start --interval 1us", 2, ["100us"]),
        ("xlens record --duration 5", 2, ["no unit"]),
        ("xlens record -o missing/t -- touch ran", 1, ["missing/t", "No such file", "another"]),
        ("xlens start -- touch ran", 2, ["xlens record"]),
        ("xlens start -o .", 1, ["folder"]),
        ("xlens start -o link", 1, ["symbolic link"]),
        ("xlens record -- ./missing", 1, ["./missing", "No such file"]),
        ("xlens record -p 99999", 1, ["no process 99999"]),
        ("xlens record -p ''", 2, ["no process"]),
        ("xlens record -a -p 1", 2, ["exclude"]),
        ("xlens record --cgroup /missing", 1, ["not a version 2 cgroup"]),
        ("xlens stop", 1, ["no session"]),
        ("xlens stop nobody", 1, ["nobody"]),
        ("xlens mark alone", 1, ["no session"]),
        ("xlens recrod", 2, ["did you mean record"]),
    ],
)
def test_a_refusal_is_one_line_and_leaves_nothing(box, command, status, words):
    result = box.shell(
        f"""cp "$(command -v xlens)" .; ln -s target link
        {command} && exit 1 || test $? = {status}"""
        + NOTHING_LEFT
    )
    [line] = result.stderr.splitlines()
    assert all(word in line for word in words)
    assert not any((box.folder / name).exists() for name in ["ran", "target", "trace.xlens"])


@pytest.mark.parametrize(
    "second, words",
    [("start ONE", "already running"), ("start two -o one.xlens", "another session")],
)
def test_a_second_start_does_not_harm_the_first(box, second, words):
    result = box.shell(
        f"""xlens start one 2>/dev/null
        xlens {second} && exit 1
        xlens mark alive; xlens stop 2>/dev/null"""
        + NOTHING_LEFT
    )
    [line] = result.stderr.splitlines()
    assert words in line
    assert box.marks("one.xlens") == ["alive"]
