"""The report of ``search``."""

from functools import partial

import numpy as np

from structsim.data.collection import Collection
from structsim.data.ragged import Array
from structsim.engine.database import Database
from structsim.io.hit_tables import Found
from structsim.io.measure_text import format_measure
from structsim.io.writing import text_of
from structsim.measures.series.dtw import DTW
from structsim.messages import counted, quoted
from structsim.report.cards import item_card, picture
from structsim.report.items import alignment
from structsim.report.page import Card, Page, Section

_MOST_QUERIES = 25
_MOST_CARDS = 200
_MOST_ALIGNMENTS = 10


def search_page(name: str, queries: Collection, database: Database, found: Found) -> Page:
    items, measure = database.items, database.measure
    matched, starts, counts = np.unique(found.queries, return_index=True, return_counts=True)
    ranks = _ranks(queries, database, found)
    sentences = _sentences(queries, database, found, ranks)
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
        cards += [_hit_card(database, found, start + n) for n in range(min(count, most))]
        if isinstance(measure, DTW) and len(sections) < _MOST_ALIGNMENTS:
            best = found.items[start + ranks[start : start + count].argmin()]
            drawn = picture(partial(alignment, queries[query], items[best], measure), (8.6, 2.2))
            caption = "The query, above its best hit other than itself."
            cards.append(Card("Alignment", caption, drawn, size="wide"))
        sections.append(Section(f"Query {queries.ids[query]}", cards=cards))
    return Page(f"Search in {name}", sentences, sections)


def _ranks(queries: Collection, database: Database, found: Found) -> Array:
    """Lower is better. A query that is in the library finds itself, which is no news."""
    ranks, perfect = (found.values, 0) if database.measure.is_distance else (-found.values, -1)
    is_itself = (queries.ids[found.queries] == database.items.ids[found.items]) & (ranks == perfect)
    return ranks if is_itself.all() else np.where(is_itself, np.inf, ranks)


def _sentences(queries: Collection, database: Database, found: Found, ranks: Array) -> list[str]:
    library = f"{len(database.items):,} {database.items.noun}"
    if not len(found.items):
        return [f"Nothing among the {library} is close enough."]
    if not (database.measure.is_distance or found.values.any()):
        which = "any" if len(queries) > 1 else "the"
        return [f"None of the {library} has any similarity to {which} query."]
    best = ranks.argmin()
    hit = quoted(database.items.ids[found.items[best]])
    hits = len(found.items)
    total = f"There {'is' if hits == 1 else 'are'} {counted(hits, 'hit')} in all."
    if len(queries) > 1:
        hit += f", for {quoted(queries.ids[found.queries[best]])}"
        total += f" Queries with a hit: {len(np.unique(found.queries)):,} of {len(queries):,}."
    value = f"{_value_name(database)} of {found.values[best]:.3g}"
    return [f"The best hit among {library} is {hit}, with a {value}.", total]


def _hit_card(database: Database, found: Found, hit: int) -> Card:
    items, position = database.items, found.items[hit]
    caption = f"{_value_name(database)} {found.values[hit]:.3g}"
    if items.target is not None and (target := text_of(items.target[position])):
        caption += f"; target {target}"
    return item_card(items, position, caption)


def _value_name(database: Database) -> str:
    return "distance" if database.measure.is_distance else "similarity"
