"""The report of ``search``."""

from functools import partial

import numpy as np

from structsim.data.collection import Collection
from structsim.engine.database import Database
from structsim.io.hit_tables import Found
from structsim.io.measure_text import format_measure
from structsim.io.writing import text_of
from structsim.measures.series.dtw import DTW
from structsim.messages import counted, quoted
from structsim.report.items import alignment
from structsim.report.page import Card, Page, Section, item_card, picture

_MOST_QUERIES = 25
_MOST_CARDS = 200
_MOST_ALIGNMENTS = 10


def search_page(name: str, queries: Collection, database: Database, found: Found) -> Page:
    items, measure = database.items, database.measure
    value = "distance" if measure.is_distance else "similarity"
    matched, starts, counts = np.unique(found.queries, return_index=True, return_counts=True)
    sentences = [f"Nothing among the {len(items):,} {items.noun} is close enough."]
    # A query that is in the library finds itself, which is no news.
    is_itself = (queries.ids[found.queries] == items.ids[found.items]) & (
        found.values == (not measure.is_distance)
    )
    keys = np.where(
        is_itself & ~is_itself.all(), np.inf, found.values * (1 if measure.is_distance else -1)
    )
    if len(matched) and not (measure.is_distance or found.values.any()):
        sentences = [f"None of the {len(items):,} {items.noun} has any similarity to the query."]
    elif len(matched):
        best = keys.argmin()
        best_id = quoted(items.ids[found.items[best]])
        sentences = [
            f"The best hit among {len(items):,} {items.noun} is {best_id}"
            f"{f', for {quoted(queries.ids[found.queries[best]])}' * (len(queries) > 1)}, "
            f"with a {value} of {found.values[best]:.3g}.",
            f"There are {counted(len(found.items), 'hit')} in all."
            + f" Queries with a hit: {len(matched):,} of {len(queries):,}." * (len(queries) > 1),
        ]
    sentences.append(f"Measure: {format_measure(measure)}.")
    most = _MOST_CARDS // min(max(len(matched), 1), _MOST_QUERIES) - 1
    if len(matched) > _MOST_QUERIES or counts.max(initial=0) > most:
        sentences.append(
            f"This page shows up to {most} hits for up to {_MOST_QUERIES} queries. The table that "
            "the command writes has them all."
        )
    sections: list[Section] = []
    for query, start, count in zip(matched[:_MOST_QUERIES], starts, counts, strict=False):
        cards = [item_card(queries, query, "the query")]
        for hit in range(start, start + min(count, most)):
            own = found.items[hit]
            target = "" if items.target is None else text_of(items.target[own])
            target = target and f"; target {target}"
            cards.append(item_card(items, own, f"{value} {found.values[hit]:.3g}{target}"))
        if isinstance(measure, DTW) and len(sections) < _MOST_ALIGNMENTS:
            pair = (
                queries[query],
                items[found.items[start + keys[start : start + count].argmin()]],
            )
            drawn = picture(partial(alignment, *pair, measure), (8.6, 2.2))
            cards.append(
                Card(
                    "Alignment",
                    "The query, above its best hit other than itself.",
                    drawn,
                    size="wide",
                )
            )
        sections.append(Section(f"Query {queries.ids[query]}", cards=cards))
    return Page(f"Search in {name}", sentences, sections)
