"""The definitions of the graph measures that go beyond counting labels and distances."""

import math
from collections import Counter
from itertools import combinations, pairwise, permutations, product

import networkx as nx
import numpy as np
from scipy.optimize import linprog

from structsim.data.labels import content_hash


def labels_of(graph, used=True):
    return {node: label if used else None for node, label in graph.nodes(data="label")}


def arcs_of(graph):
    return [
        (a, b, d.get("label"), d.get("weight", 1))
        for a, b, d in graph.to_directed().edges(data=True)
    ]


def skeleton(graph):
    simple = nx.Graph(graph)
    simple.remove_edges_from(list(nx.selfloop_edges(simple)))
    return simple


def points_of(graph, scale):
    return {
        node: np.divide(values, scale)
        for node, values in graph.nodes(data="attributes", default=[])
    }


def refined(labels, arcs):
    return {
        node: (
            labels[node],
            frozenset(Counter((edge, labels[b]) for a, b, edge, _ in arcs if a == node).items()),
            frozenset(Counter((edge, labels[a]) for a, b, edge, _ in arcs if b == node).items()),
        )
        for node in labels
    }


def wl_levels(graph, iterations, edge_labels=True):
    arcs = [(a, b, edge if edge_labels else None, w) for a, b, edge, w in arcs_of(graph)]
    levels = [labels_of(graph)]
    for _ in range(iterations):
        levels.append(refined(levels[-1], arcs))
    return levels


def wiener(measure, graph):
    lengths = dict(nx.all_pairs_dijkstra_path_length(graph))
    pairs = [
        lengths[a][b] for a in graph for b in lengths[a] if a < b or (a > b and graph.is_directed())
    ]
    return Counter(index=sum(pairs) / (len(pairs) if measure.mean and pairs else 1))


def graphlets(measure, graph):
    graph, counts = skeleton(graph), Counter()
    for nodes in combinations(graph, measure.size):
        if nx.is_connected(graph.subgraph(nodes)):
            codes = (
                tuple(graph.has_edge(*pair) for pair in combinations(order, 2))
                for order in permutations(nodes)
            )
            counts[min(codes)] += 1
    return counts


def nspd(measure, graph):
    both_ways = nx.MultiGraph()
    both_ways.add_nodes_from(graph.nodes(data=True))
    both_ways.add_edges_from(graph.edges(data=True))
    hops, own = dict(nx.all_pairs_shortest_path_length(both_ways)), labels_of(graph)

    def shape(centre, radius):
        labels = {node: (own[node], d) for node, d in hops[centre].items() if d <= radius}
        arcs = arcs_of(both_ways.subgraph(labels))
        return frozenset(
            Counter(refined(refined(refined(labels, arcs), arcs), arcs).values()).items()
        )

    counts = Counter()
    for radius in range(measure.radius + 1):
        shapes = {node: shape(node, radius) for node in graph}
        for distance in range(measure.distance + 1):
            pairs = [(a, b) for a in graph for b in graph if a <= b and hops[a].get(b) == distance]
            block = Counter((radius, distance, frozenset([shapes[a], shapes[b]])) for a, b in pairs)
            norm = math.hypot(*block.values()) if measure.balanced else 1
            counts.update({key: count / norm for key, count in block.items()})
    return counts


def propagation(measure, graph):
    arcs, counts = arcs_of(graph), Counter()
    labels = {
        n: sum(a == n for a, *_ in arcs) if label is None else label
        for n, label in labels_of(graph).items()
    }
    known = list(set(labels.values()))
    weights, shifts = measure.projection(
        np.array([content_hash(label) for label in known], np.uint64)
    )
    shares = {
        node: np.array([float(label == each) for each in known]) for node, label in labels.items()
    }
    for step in range(measure.iterations + 1):
        counts.update(
            (step, math.floor(s @ weights[:, step] / measure.bin_width + shifts[step]))
            for s in shares.values()
        )
        totals = {node: sum(w for a, _, _, w in arcs if a == node) for node in graph}
        shares = {
            node: sum(w * shares[b] for a, b, _, w in arcs if a == node) / total
            if total
            else shares[node]
            for node, total in totals.items()
        }
    return counts


def pyramid_match(measure, x, y):
    def cells(graph, level):
        matrix = nx.to_numpy_array(graph)
        if graph.is_directed():
            matrix += matrix.T - np.diag(matrix.diagonal())
        values, vectors = np.linalg.eigh(matrix)
        counts = Counter()
        for axis, value in enumerate(values[::-1][: measure.dimensions]):
            coordinates = np.sqrt(
                (vectors[:, np.isclose(values, value, 0, 1e-8)] ** 2).mean(axis=1)
            )
            for label, place in zip(
                labels_of(graph, measure.labels).values(), coordinates, strict=True
            ):
                counts[label, axis, min(int((place + 1e-6) * 2**level), 2**level - 1)] += 1
        return counts

    matches = [
        (cells(x, level) & cells(y, level)).total() for level in range(measure.levels + 1)
    ] + [0]
    return sum(
        (matches[n] - matches[n + 1]) / 2 ** (measure.levels - n) for n in range(measure.levels + 1)
    )


def hashed(measure, graph, count):
    directions, shifts = measure.projection(2)
    counts, own = Counter(), labels_of(graph, measure.labels)
    for draw in range(measure.draws):
        copy = graph.copy()
        for node, point in points_of(graph, measure.scale).items():
            copy.nodes[node]["label"] = (
                own[node],
                math.floor(point @ directions[draw] / measure.bin_width + shifts[draw]),
            )
        counts.update({(draw, key): value for key, value in count(measure.base, copy).items()})
    return counts


def core_framework(base, x, y):
    cores = [[g.subgraph(nx.k_core(skeleton(g), k)) for g in (x, y)] for k in range(len(x))]
    return sum(base(*pair) for pair in cores if all(pair))


def wl_framework(base, iterations, x, y):
    def views(graph):
        for labels in wl_levels(graph, iterations):
            copy = graph.copy()
            nx.set_node_attributes(copy, labels, "label")
            yield copy

    return sum(map(base, views(x), views(y))) if x and y else 0


def product_graph(measure, x, y):
    ones, others = labels_of(x, measure.labels), labels_of(y, measure.labels)
    nodes = {
        pair: n for n, pair in enumerate(p for p in product(x, y) if ones[p[0]] == others[p[1]])
    }
    matrix = np.zeros((len(nodes), len(nodes)))
    for (a, b, edge, weight), (c, d, other, its_weight) in product(arcs_of(x), arcs_of(y)):
        if (a, c) in nodes and (b, d) in nodes and (edge == other or not measure.edge_labels):
            matrix[nodes[a, c], nodes[b, d]] += weight * its_weight
    return matrix


def random_walk(measure, x, y):
    step = measure.decay * product_graph(measure, x, y)
    if measure.steps is None:
        return np.linalg.inv(np.eye(len(step)) - step).sum()
    return sum(np.linalg.matrix_power(step, k).sum() for k in range(measure.steps + 1))


def graph_hopper(measure, x, y):
    def places(graph):
        arcs = graph.to_directed()
        ends = [(a, b) for a in graph for b in graph if nx.has_path(arcs, a, b)]
        paths = [
            path
            for pair in ends
            for path in nx.all_shortest_paths(nx.DiGraph(arcs), *pair)
            for _ in range(math.prod(arcs.number_of_edges(*arc) for arc in pairwise(path)))
        ]
        most = math.inf if measure.max_length is None else measure.max_length
        return Counter(
            (len(p), i, node) for p in paths for i, node in enumerate(p) if len(p) - 1 <= most
        )

    points, labels = (
        [points_of(g, measure.scale) for g in (x, y)],
        [labels_of(g, measure.labels) for g in (x, y)],
    )

    def likeness(a, b):
        p, q = points[0][a], points[1][b]
        if labels[0][a] != labels[1][b] or not len(p):
            return labels[0][a] == labels[1][b]
        return p @ q if measure.node_kernel == "linear" else math.exp(-np.mean((p - q) ** 2))

    pairs = product(places(x).items(), places(y).items())
    return sum(m * n * likeness(a[2], b[2]) for (a, m), (b, n) in pairs if a[:2] == b[:2])


def wasserstein(measure, x, y):
    def embedded(graph):
        levels, arcs = [points_of(graph, measure.scale)], arcs_of(graph)
        for _ in range(measure.iterations):
            last = levels[-1]
            around = {n: [w * last[b] for a, b, _, w in arcs if a == n] or [last[n]] for n in graph}
            levels.append({n: (last[n] + np.mean(around[n], axis=0)) / 2 for n in graph})
        labels = wl_levels(graph, measure.iterations)
        return [
            ([each[n] for each in labels], np.concatenate([each[n] for each in levels]))
            for n in graph
        ]

    costs = [
        measure.labels * np.mean([a != b for a, b in zip(p[0], q[0], strict=True)])
        + measure.attributes * math.dist(p[1], q[1])
        for p, q in product(embedded(x), embedded(y))
    ]
    n, m = len(x), len(y)
    margins = np.vstack([np.kron(np.eye(n), np.ones(m)), np.kron(np.ones(n), np.eye(m))])
    return linprog(costs, A_eq=margins, b_eq=[m] * n + [n] * m).fun / (n * m)


def edit_cost(measure, x, y, mapping):
    def parts(graph):
        edges = {}
        for a, b, label in graph.edges(data="label"):
            edges.setdefault(frozenset([a, b]), set()).add(label)
        nodes = {
            n: (label, edges.pop(frozenset([n]), None)) for n, label in labels_of(graph).items()
        }
        return nodes, edges

    (x_nodes, x_edges), (y_nodes, y_edges) = parts(x), parts(y)
    kept = {a: b for a, b in mapping.items() if b is not None}
    total = measure.node_cost * (len(x) + len(y) - 2 * len(kept))
    total += measure.node_substitution * sum(x_nodes[a] != y_nodes[b] for a, b in kept.items())
    total += measure.edge_cost * (len(x_edges) + len(y_edges))
    for ends, labels in x_edges.items():
        if (image := frozenset(map(kept.get, ends))) in y_edges:
            total += min(
                0, measure.edge_substitution * (labels != y_edges[image]) - 2 * measure.edge_cost
            )
    return total


def edit_distance(measure, x, y):
    mappings = (
        dict(zip(nodes, images, strict=True))
        for size in range(len(x) + 1)
        for nodes in combinations(x, size)
        for images in permutations(y, size)
    )
    return min(edit_cost(measure, x, y, mapping) for mapping in mappings)
