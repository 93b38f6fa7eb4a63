"""The stackwalk flags of marks, and of processes, threads and images."""
ALL = "Mark+ProcessCreate+ProcessDelete+ThreadCreate+ThreadDelete+ImageLoad+ImageUnload"


def has(stack, part):
    return any(part in frame for frame in stack)


def test_processes_and_threads(box):
    box.compile("waits.c", "waits")
    box.record("./waits reasons", f"-e PROC_THREAD --stacks {ALL}")
    parent, child = box.query("processes")
    assert parent["stack"] == [] and "waits!on_a_pipe" in child["stack"]
    assert has(parent["end_stack"], "do_exit") and has(child["end_stack"], "do_exit")
    [thread] = [row for row in box.query("threads") if row["tid"] != row["pid"]]
    assert has(thread["stack"], "pthread_create") and "waits!main" in thread["stack"]
    assert has(thread["end_stack"], "do_exit")


def test_each_flag_takes_only_its_own(box):
    box.compile("waits.c", "waits")
    box.record("./waits reasons", "-e PROC_THREAD --stacks ProcessCreate")
    assert [bool(row["stack"]) for row in box.query("processes")] == [False, True]
    assert not any(row["stack"] or row["end_stack"] for row in box.query("threads"))


def test_images(box):
    box.compile("plugins.c", "plugins")
    box.compile("spin.c", "plugin.so", "-shared", "-fPIC")
    box.record("./plugins 20 ./plugin.so", f"-e LOADER --stacks {ALL}")
    [image] = box.query("images", "module=plugin.so")
    assert has(image["stack"], "dlopen") and has(image["end_stack"], "dlclose")
    assert "plugins!main" in image["stack"] and "plugins!main" in image["end_stack"]
    [process] = box.query("processes")
    assert image["time_ns"] + image["duration_ns"] < process["duration_ns"] - 500_000_000


def test_marks(box):
    box.shell("xlens start --stacks Mark; xlens mark here; xlens stop")
    [mark] = box.query("marks")
    assert "xlens!control_mark" in mark["stack"]
    rows = box.run("xperf", "-i", "trace.xlens", "-symbols").stdout.split(", here\n")[1]
    assert rows.split()[:2] == ["Stack,", f"{mark['time_ns'] // 1000},"]


def test_a_stack_without_its_event_is_a_warning(box):
    result = box.record("true", "-e SysProf --stacks CSwitch")
    assert "no CSwitch stacks, as the flag CSWITCH is not on" in result.stderr
    assert "CSwitch" not in box.record("true", "-e SysProf").stderr
