"""The report of ``cluster``."""

from functools import partial

import numpy as np

from structsim.data.collection import Collection
from structsim.data.ragged import Array
from structsim.engine.verbs import gram
from structsim.io.measure_text import format_measure
from structsim.learn.clustering import Clustering
from structsim.measures.defaults import as_kernel
from structsim.messages import counted, silenced
from structsim.report import groups, style
from structsim.report.cards import item_card, map_section, picture
from structsim.report.page import Card, Page, Section

_MOST_MEDOIDS = 24
# Kaufman and Rousseeuw's reading of the mean silhouette.
_READINGS = {
    0.7: "well apart",
    0.5: "fairly well apart",
    0.25: "only weakly apart",
    -2: "not clearly apart",
}


def cluster_page(
    name: str, method: str, result: Clustering, items: Collection, threads: int | None
) -> Page:
    labels, measure = result.labels, result.model.measure_
    sizes = np.bincount(labels[labels >= 0])
    largest = np.argsort(-sizes, kind="stable")[: min(np.count_nonzero(sizes), _MOST_MEDOIDS)]
    cards = [
        item_card(items, result.medoids[n], f"cluster {n}, with {counted(sizes[n], 'item')}")
        for n in largest
    ]
    colouring = style.by_class(labels, noise=-1)
    sections = [
        map_section(measure, items, labels, colouring, "cluster", threads),
        Section("The largest clusters", "Each is shown by its most central member.", cards),
        Section("How distinct they are", cards=_pictures(result, items, threads)),
    ]
    sentences = _sentences(result, sizes[sizes > 0], items.noun)
    sentences.append(f"Method: {method}. Measure: {format_measure(measure)}.")
    return Page(f"Clusters in {name}", sentences, sections if cards else sections[:1])


def _sentences(result: Clustering, sizes: Array, noun: str) -> list[str]:
    noise = len(result.labels) - sizes.sum()
    if not len(sizes):
        return [f"None of the {noise:,} {noun} has enough neighbours to form a cluster."]
    who = f"{sizes.sum():,} of the" if noise else "The"
    sentences = [f"{who} {len(result.labels):,} {noun} fall into {counted(len(sizes), 'cluster')}."]
    if len(sizes) > 1:
        mean = np.nanmean(result.silhouettes)
        reading = next(words for least, words in _READINGS.items() if mean > least)
        sentences.append(
            f"The largest has {counted(sizes.max(), 'member')} and the smallest {sizes.min():,}. "
            f"They are {reading}: the mean silhouette is {mean:.2f}, where 1 is the best."
        )
    if noise:
        sentences.append(f"The other {noise:,} {'is' if noise == 1 else 'are'} noise, numbered -1.")
    return sentences


def _pictures(result: Clustering, items: Collection, threads: int | None) -> list[Card]:
    shown = np.argsort(result.labels, kind="stable")[style.evenly(len(items), groups.MOST_ROWS)]
    with silenced():
        matrix = gram(as_kernel(result.model.measure_), items[shown], threads=threads)
    heat = picture(partial(groups.heat_map, matrix, result.labels[shown], items.ids[shown]))
    widths = picture(partial(groups.silhouettes, result.silhouettes, result.labels))
    cards = [
        Card(
            "Similarities", "Tight clusters are bright squares on the diagonal.", heat, size="half"
        ),
        Card("Silhouettes", "Below 0, an item is nearer to another cluster.", widths, size="half"),
    ]
    if len(getattr(result.model, "linkage_", ())):
        tree = picture(partial(groups.dendrogram, result.model, items.ids), (8.6, 5.5))
        cards.append(Card("Tree", "Branches join at their distance.", tree, size="wide"))
    return cards
