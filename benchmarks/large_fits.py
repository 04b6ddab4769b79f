"""The estimators against their peers, on 20,000 items."""

from dataclasses import replace

from benchmarks.estimators import on_vectors


def works():
    for small, large in zip(on_vectors(2100), on_vectors(20_000), strict=True):
        small.ours()  # a whole run to warm up would take up to a minute
        peers = [replace(peer, warm_up=False) for peer in large.peers]
        yield replace(large, peers=peers, warm_up=False)
