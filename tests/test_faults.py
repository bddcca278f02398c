"""The short form of the fault test."""

import pytest

from faults.trial import trial


@pytest.mark.timeout(300)
@pytest.mark.parametrize(("database", "faults"), [("postgres", 16), ("sqlite", 8)])
def test_nothing_is_lost(database, faults):
    counts, broken = trial(database, faults, seed=4)
    assert broken == []
    assert sum(count for what, count in counts.items() if what.startswith("jobs")) >= 12
