"""The linear assignment problem, for compiled code, which cannot call SciPy's solver."""

import numpy as np

from structsim.compiled.jit import inline
from structsim.data.ragged import Array


@inline
def assign(costs: Array, rows: int, columns: int, numbers: Array, places: Array) -> float:
    """Give each row a column of its own at the least cost, by shortest augmenting paths.

    There must be no more rows than columns. ``places[0]`` gets each row's column. ``costs`` becomes
    the reduced costs: the least that forcing a row into a column would add to the total.
    """
    row_prices, column_prices, distances = numbers[0], numbers[1], numbers[2]
    column_of, row_of, came_from, unseen = places[0], places[1], places[2], places[3]
    row_prices[:rows] = column_prices[:columns] = 0.0
    row_of[:columns] = -1
    for first in range(rows):
        for index in range(columns):
            distances[index], unseen[index] = np.inf, index
        row, left, reached = first, columns, 0.0
        while row >= 0:
            base, own, best, reached = reached - row_prices[row], costs[row], 0, np.inf
            for index in range(left):
                column = np.uint64(unseen[index])
                further = base + own[column] - column_prices[column]
                if further < distances[column]:
                    distances[column], came_from[column] = further, row
                # Among equals, a free column ends the search.
                if distances[column] < reached or (
                    distances[column] == reached and row_of[column] < 0
                ):
                    best, reached = index, distances[column]
            left -= 1
            unseen[best], unseen[left] = unseen[left], unseen[best]
            row = row_of[unseen[left]]
        row_prices[first] += reached
        for seen in unseen[left + 1 : columns]:
            row_prices[row_of[seen]] += reached - distances[seen]
            column_prices[seen] -= reached - distances[seen]
        free = unseen[left]
        while row != first:
            row = row_of[free] = came_from[free]
            column_of[row], free = free, column_of[row]
    total = 0.0
    for row in range(rows):
        total += costs[row, column_of[row]]
        for other in range(columns):
            costs[row, other] -= row_prices[row] + column_prices[other]
    return total
