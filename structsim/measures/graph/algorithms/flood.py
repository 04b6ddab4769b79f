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

    goals = np.empty(offsets[-1], np.uint32)
    _cluster(backwards.starts, backwards.targets, np.zeros(len(goals), bool), goals)

    def run(words: slice) -> None:
        nodes = goals[words.start * _GOALS : words.stop * _GOALS]
        low, high = offsets[owner_of(offsets, nodes[0])], offsets[owner_of(offsets, nodes[-1]) + 1]
        own = np.zeros((high - low, 4))
        columns = np.empty((0, 0)) if distances is None else distances
        bits, lists = np.zeros((3, high - low), np.uint64), np.empty((3, high - low + 1), np.uint32)
        starts = backwards.starts[low : high + 1]
        _flood(starts, backwards.targets, low, nodes - np.uint32(low), bits, lists, own, columns)
        with lock:
            hops[low:high, :3] += own[:, :3]
            np.maximum(hops[low:high, 3], own[:, 3], out=hops[low:high, 3])

    if offsets[-1]:
        tasks = batches(work, _STEPS_PER_TASK)
        workers.map(run, tasks, label="paths", seconds=work.sum() * 1e-7)
    return Hops(*hops.T)


@jit
def _cluster(starts: Array, targets: Array, taken: Array, order: Array) -> None:
    """Order the nodes, graph by graph, so that each word's goals are near each other.

    News of near goals reaches a node at nearly the same time, and so is passed on together.
    """
    size = 0
    for seed in range(len(order)):
        if taken[seed]:
            continue
        order[size], taken[seed], head, full = seed, True, size, (size // _GOALS + 1) * _GOALS
        size += 1
        while head < size < full:
            for neighbour in targets[starts[order[head]] : starts[order[head] + 1]]:
                if size < full and not taken[neighbour]:
                    order[size], taken[neighbour] = neighbour, True
                    size += 1
            head += 1


@jit
def _flood(
    starts: Array,
    sources: Array,
    low: int,
    all_goals: Array,
    bits: Array,
    lists: Array,
    hops: Array,
    distances: Array,
) -> None:
    """A node's word says which of the goals it reaches. Only nodes with news pass them on."""
    seen, news, offered = bits[0], bits[1], bits[2]
    frontier, touched, visited = lists[0], lists[1], lists[2]
    for start in range(0, len(all_goals), _GOALS):
        goals = all_goals[start : start + _GOALS]
        for bit, goal in enumerate(goals):
            touched[bit], offered[goal] = goal, np.uint64(1) << np.uint64(bit)
        waiting, visits, distance = len(goals), 0, 0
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
                    distances[node, goals[np.uint64(lowest_one(fresh))]] = distance
                    fresh &= fresh - np.uint64(1)
            distance += 1
        for node in range(len(distances)):
            missed = ~seen[node] & (~np.uint64(0) >> np.uint64(_GOALS - len(goals)))
            while missed:
                distances[node, goals[lowest_one(missed)]] = np.inf
                missed &= missed - np.uint64(1)
        for node in visited[:visits]:
            seen[node] = 0
