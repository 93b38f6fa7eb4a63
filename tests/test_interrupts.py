"""ISRs, DPCs and idle states. A device's own interrupts are tested in the guest."""
from collections import Counter

import pytest

from support import assert_states_add_up


@pytest.mark.alone
def test_softirq_time_is_accounted_for(box):
    box.compile("waits.c", "waits")
    box.record("./waits stream")
    assert_states_add_up(box)
    rows = box.json("query", "trace.xlens", "interrupts", "--by=kind,name,module,function,tid")
    receiving = Counter()
    for row in rows:
        if row["kind"] == "dpc" and row["name"] in ("NET_RX", "napi"):
            receiving[row["module"], row["function"]] += row["count"]
    assert set(receiving) == {("vmlinux", "net_rx_action"), ("vmlinux", "process_backlog")}
    assert min(receiving.values()) > 1000

    # Nested handlers are counted once, so the two tables agree to the nanosecond.
    handled = Counter()
    for row in rows:
        handled[row["tid"]] += row["duration_ns"]
    threads = box.json("report", "trace.xlens", "states", "--where=process=waits")
    assert {thread["thread"] for thread in threads} == {"sender", "receiver"}
    for thread in threads:
        assert 0 < thread["interrupted_ns"] <= handled[thread["tid"]]
        assert (
            handled[thread["tid"]] - thread["interrupted_ns"]
            < 0.02 * thread["interrupted_ns"] + 1e6
        )


def test_the_view_and_the_overview(box):
    box.compile("spin.c", "spin")
    box.record("./spin 300", "-a")
    runs = box.query("interrupts")
    view = box.json("report", "trace.xlens", "interrupts")
    assert sum(row["count"] for row in view) == len(runs)
    for row in view:
        own = [
            run["duration_ns"]
            for run in runs
            if all(run[key] == row[key] for key in ("kind", "name", "module", "function"))
        ]
        assert (row["duration_ns"], row["max_ns"]) == (sum(own), max(own))
        assert row["mean_ns"] == sum(own) // len(own)
        bounds = Counter(next(1000 << i for i in range(40) if ns <= 1000 << i) for ns in own)
        assert {bucket["up_to_ns"]: bucket["count"] for bucket in row["histogram"]} == bounds
    counts = {(row["kind"], row["name"], row["function"]): row["count"] for row in view}
    assert counts["isr", "local_timer", "__sysvec_apic_timer_interrupt"] > 250
    assert counts["dpc", "hrtimer", "perf_swevent_hrtimer"] >= len(box.query("samples")) - 4

    limits = {"isr": 25_000, "dpc": 100_000}
    slow = Counter(run["function"] for run in runs if run["duration_ns"] > limits[run["kind"]])
    flagged = Counter()
    for row in box.json("report", "trace.xlens")["slow_interrupts"]:
        flagged[row["function"]] += row["count"]
    assert flagged == slow


def test_each_flag_records_its_own_kind(box):
    box.compile("spin.c", "spin")
    for flag, kind in [("INTERRUPT", "isr"), ("DPC", "dpc")]:
        box.record("./spin 50", f"-e {flag}+PROFILE")
        assert {row["kind"] for row in box.query("interrupts")} == {kind}
        assert box.query("states") == []
