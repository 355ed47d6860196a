"""A seating plan in plain Python: friends together, and rivals apart."""

from itertools import combinations

import mixwell

GUESTS = ("Ash", "Birch", "Cedar", "Elm", "Fir", "Hazel", "Larch", "Maple", "Oak", "Pine", "Rowan", "Yew")
SEATS_A_TABLE = 4
# What a pair gains by sharing a table.
FEELINGS = {
    ("Ash", "Oak"): 5,
    ("Ash", "Rowan"): 2,
    ("Birch", "Cedar"): -4,
    ("Birch", "Larch"): 3,
    ("Birch", "Maple"): 2,
    ("Cedar", "Fir"): 4,
    ("Cedar", "Pine"): 2,
    ("Elm", "Hazel"): 3,
    ("Elm", "Oak"): 2,
    ("Fir", "Yew"): 3,
    ("Hazel", "Maple"): 3,
    ("Oak", "Yew"): -float("inf"),  # never
}


def tables(seats):
    return [sorted(seats[first : first + SEATS_A_TABLE]) for first in range(0, len(seats), SEATS_A_TABLE)]


def happiness(seats):
    return sum(FEELINGS.get(pair, 0) for table in tables(seats) for pair in combinations(table, 2))


def swap_two(seats, rng):
    one, other = rng.integers(len(seats)), rng.integers(len(seats))
    swapped = list(seats)
    swapped[one], swapped[other] = seats[other], seats[one]
    return swapped


problem = mixwell.Problem(start=lambda rng: rng.permutation(GUESTS).tolist(), score=happiness, neighbour=swap_two)

if __name__ == "__main__":
    result = mixwell.anneal(problem, steps=20_000, rng=0)
    print(f"happiness {result.best_score:g}")
    for table in sorted(tables(result.best_state)):
        print(", ".join(table))
