"""Breadth-first search towards 64 nodes at once, one to a bit (Then et al., 2014)."""

import threading
from typing import NamedTuple

import numpy as np

from structsim.compiled.bits import count_ones, lowest_one
from structsim.compiled.jit import jit
from structsim.data.graph_arrays import GraphArrays
from structsim.data.ragged import Array, batches, owner_of, sizes_of
from structsim.engine.workers import Workers
from structsim.measures.graph.algorithms.views import Adjacency

_GOALS = 64
_STEPS_PER_TASK = 2**16


class Hops(NamedTuple):
    """For each node, over the other nodes that it reaches."""

    reached: Array
    total: Array
    reciprocal_total: Array
    farthest: Array


def flood(graphs: GraphArrays, workers: Workers, distances: Array | None = None) -> Hops:
    """Count hops, whatever the weights. For one graph, it can also fill in ``distances``."""
    backwards, offsets = Adjacency.of(graphs, backwards=True), graphs.node_offsets
    hops, lock = np.zeros((offsets[-1], 4)), threading.Lock()
    sizes = sizes_of(offsets) + sizes_of(graphs.edge_offsets)
    work = np.repeat(sizes, sizes_of(offsets))[::_GOALS] + _GOALS

    def run(words: slice) -> None:
        first, last = words.start * _GOALS, min(words.stop * _GOALS, offsets[-1])
        low, high = offsets[owner_of(offsets, first)], offsets[owner_of(offsets, last - 1) + 1]
        own, columns = (
            np.zeros((high - low, 4)),
            np.empty((0, 0)) if distances is None else distances,
        )
        bits, lists = np.zeros((3, high - low), np.uint64), np.empty((3, high - low + 1), np.uint32)
        starts = backwards.starts[low : high + 1]
        _flood(starts, backwards.targets, low, first - low, last - low, bits, lists, own, columns)
        with lock:
            hops[low:high, :3] += own[:, :3]
            np.maximum(hops[low:high, 3], own[:, 3], out=hops[low:high, 3])

    if offsets[-1]:
        tasks = batches(work, _STEPS_PER_TASK)
        workers.map(run, tasks, label="paths", seconds=work.sum() * 1e-7)
    return Hops(*hops.T)


@jit
def _flood(
    starts: Array,
    sources: Array,
    low: int,
    first: int,
    last: int,
    bits: Array,
    lists: Array,
    hops: Array,
    distances: Array,
) -> None:
    """A node's word says which of the goals it reaches. Only nodes with news pass them on."""
    seen, news, offered = bits[0], bits[1], bits[2]
    frontier, touched, visited = lists[0], lists[1], lists[2]
    for start in range(first, last, _GOALS):
        goals = min(_GOALS, last - start)
        for goal in range(goals):
            touched[goal], offered[start + goal] = start + goal, np.uint64(1) << np.uint64(goal)
        for row in distances:
            row[start : start + goals] = np.inf
        waiting, visits, distance = goals, 0, 0
        while waiting:
            size = 0
            for node in touched[:waiting]:
                fresh = offered[node] & ~seen[node]
                offered[node], news[node], frontier[size], visited[visits] = 0, fresh, node, node
                size += fresh != 0
                visits += seen[node] == 0
                seen[node] |= fresh
            waiting = 0
            for node in frontier[:size]:
                fresh = news[node]
                for source in sources[starts[node] : starts[node + 1]]:
                    neighbour = np.uint64(source - low)
                    touched[waiting] = neighbour
                    waiting += offered[neighbour] == 0
                    offered[neighbour] |= fresh
                if distance:
                    count, own = count_ones(fresh), hops[node]
                    own[0], own[1] = own[0] + count, own[1] + count * distance
                    own[2], own[3] = own[2] + count / distance, max(own[3], distance)
                while len(distances) and fresh:
                    distances[node, np.uint64(start + lowest_one(fresh))] = distance
                    fresh &= fresh - np.uint64(1)
            distance += 1
        for node in visited[:visits]:
            seen[node] = 0
