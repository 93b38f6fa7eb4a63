"""Traces that earlier releases recorded in QEMU, and the answers that those releases gave."""
import gzip
import json

import pytest

from support import ROOT, Box

TRACES = ROOT / "tests" / "traces"


def is_part_of(old, new):
    """Members may be added, but none may change or go."""
    if isinstance(old, dict):
        return all(key in new and is_part_of(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_part_of, old, new))
    return old == new


@pytest.mark.parametrize("trace", ["format-1.xlens"])
def test_a_released_trace_gives_the_same_answers(build, trace):
    box = Box(build, TRACES)
    answers = json.loads(gzip.decompress((TRACES / trace).with_suffix(".json.gz").read_bytes()))
    assert len(answers) > 5
    for question, old in answers.items():
        command, *arguments = question.split()
        assert is_part_of(old, box.json(command, trace, *arguments)), question
    assert box.query("states", trace=trace) == []
