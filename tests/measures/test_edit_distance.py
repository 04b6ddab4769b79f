import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import structsim as ss
from structsim.measures.graph import edit_distance
from tests.measures import naive_graphs
from tests.measures.kinds import DIRECTED

COSTS = st.tuples(*[st.sampled_from([0, 0.3, 1, 2.5, np.pi])] * 4)


@given(DIRECTED.items, DIRECTED.items, COSTS)
def test_the_mapping_costs_the_distance_and_the_bounds_enclose_it(x, y, costs):
    x = nx.relabel_nodes(x, str)
    measure = ss.GraphEditDistance(None, *costs)
    result = measure.search(x, y)
    assert result.proven
    assert list(result.mapping) == list(x)
    assert (
        result.lower
        == result.upper
        == pytest.approx(naive_graphs.edit_cost(measure, x, y, result.mapping))
    )
    lower, upper = (ss.GraphEditDistance(bound, *costs)(x, y) for bound in ("lower", "upper"))
    assert lower - 1e-9 <= result.upper <= upper + 1e-9


@pytest.mark.parametrize("seed", range(4))
def test_a_search_that_is_resumed_at_every_step_equals_networkxs(seed, monkeypatch):
    monkeypatch.setattr(edit_distance, "_WORK_PER_CALL", 0)
    x, y = nx.gnm_random_graph(6, 8, seed), nx.gnm_random_graph(7, 9, seed + 9)
    assert ss.GraphEditDistance()(x, y) == nx.graph_edit_distance(x, y)


def test_a_search_that_is_cut_short_gives_both_bounds_and_no_value():
    x, y = (nx.gnm_random_graph(40, 120, seed) for seed in (0, 1))
    measure = ss.GraphEditDistance(time_limit=0.01)
    result = measure.search(x, y)
    assert not result.proven
    assert 0 < result.lower < result.upper == naive_graphs.edit_cost(measure, x, y, result.mapping)
    with pytest.raises(ValueError, match="between .* not proven .*bound='upper'"):
        measure(x, y)
