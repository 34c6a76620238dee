"""The analyzer's exports are always those that a replay would write, at a bounded cost."""

import shutil

from actors.analyzer.exporter import Exporter
from events.opinions import TriggerMeasured
from events.values import Direction
from projections import effectiveness
from projections.text.exports import exports
from tests.support.paper_fleet import Paper


def measured(mission):
    directions = (Direction("absence", "a fact", "Look"),)
    return TriggerMeasured(mission, directions, "low", (), (), 0, 0.0, (), None)


def test_the_record_of_second_opinions_is_read_only_when_it_has_grown_or_is_gone(
    tmp_path, monkeypatch
):
    fleet, exporter, row = Paper(), Exporter(tmp_path), effectiveness.row
    read = []
    monkeypatch.setattr(effectiveness, "row", lambda each: read.append(each) or row(each))

    def rows_read_by_an_export():
        expected = exports(fleet.state)
        read.clear()
        exporter.export(fleet.state)
        assert {n: (tmp_path / ".automata" / n).read_bytes() for n in exporter.names} == expected
        return len(read)

    fleet.add(measured(fleet.queue()))
    assert rows_read_by_an_export() == 1
    later = fleet.queue()
    assert rows_read_by_an_export() == 0
    fleet.add(measured(later))
    assert rows_read_by_an_export() == 2
    shutil.rmtree(tmp_path / ".automata")
    assert rows_read_by_an_export() == 2
