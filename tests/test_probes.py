"""Providers that need no change to a program: the kernel's tracepoints, and USDT probes."""
import json
import re

from support import NOTHING_LEFT, functions, prose

COLLECTOR = "/usr/bin/python3 -c 'import gc, colorsys; gc.collect(1); gc.collect(2)'"


def test_tracepoints_agree_with_strace(box):
    box.record(
        "strace -f -o calls -e trace=mkdir,kill sh -c 'mkdir -m 751 a b; kill -WINCH $$'",
        "-e syscalls:sys_enter_mkdir:stack+signal:signal_generate+sched:sched_process_exec",
    )
    calls = (box.folder / "calls").read_text()
    made = box.query("events", "event=sys_enter_mkdir")
    modes = [int(mode, 8) for mode in re.findall(r'mkdir\("\w", (\d+)', calls)]
    assert len(modes) == 2 and [row["fields"]["mode"] for row in made] == modes
    assert all(row["stack_end"] == "whole" and "mkdir" in functions(row)[-1] for row in made)
    [signal] = box.query("events", "event=signal_generate", "fields.sig=28")
    assert signal["provider"] == "signal" and signal["fields"]["comm"] == "sh"
    assert f"kill({signal['fields']['pid']}, SIGWINCH)" in calls
    executed = [row["fields"]["filename"] for row in box.query("events", "provider=sched")]
    assert executed[-1] == "/usr/bin/mkdir"


def test_a_tracepoint_tells_of_nothing_outside_the_scope(box):
    box.shell(
        """
        cp /bin/sh outsider
        taskset -c 0 ./outsider -c 'while :; do :; done' &
        xlens record -e sched:sched_switch -- taskset -c 0 sh -c 'sleep 0.01; sleep 0.01'
        kill $!"""
    )
    switches = [row["fields"] for row in box.query("events")]
    assert "sleep" in {fields["prev_comm"] for fields in switches}
    assert "outsider" not in json.dumps(switches)


def test_pythons_probes(box):
    box.shell(
        f"""
        xlens record -e python:gc__start:stack+python:import__find__load__* -- {COLLECTOR}"""
        + NOTHING_LEFT
    )
    collections = box.query("events", "event=gc__start")
    assert {row["stack_end"] for row in collections} == {"whole"}
    asked = [row for row in collections if "PyRun_SimpleStringFlags" in functions(row)]
    assert [row["fields"]["generation"] for row in asked][-2:] == [1, 2]
    loads = box.query("events", "fields.module=colorsys")
    assert [row["event"] for row in loads] == [
        "import__find__load__start",
        "import__find__load__done",
    ]


def test_each_form_of_argument(box):
    box.compile("probed.c", "probed")
    result = box.record("./probed", "-e probed:passed")
    [fields] = [row["fields"] for row in box.query("events")]
    assert [fields[f"arg{number}"] for number in (0, 1, 3)] == [-5000000000, 200, 42]
    assert "arg4" not in fields and "without 1 of its arguments" in prose(result.stderr)
    assert fields["arg2_text"] == "In memory"


def test_every_kind_is_listed(box):
    result = box.shell("xlens providers; xlens providers /usr/bin/python3 >&2")
    assert "sched:sched_migrate_task" in result.stdout and "DISPATCHER" in result.stdout
    assert "python:gc__start" in result.stderr


def test_a_tracepoint_that_is_not_there(box):
    result = box.shell("xlens record -e sched:sched_migrate_tusk -- true" + NOTHING_LEFT, status=2)
    assert "sched_migrate_task" in prose(result.stderr)
