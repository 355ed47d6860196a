"""The one loop that runs every shuffle on many decks. Deck i takes stream i, whatever the number of threads."""

import numpy as np

from mixwell.compiled import Seed, Stream, borrowed, kernel, nth_stream, restart, root_seed
from mixwell.shuffle.base import Dealer
from mixwell.shuffle.orders import Decks
from mixwell.threads import in_order, thread_count

_CARD_STEPS_A_TASK = 1 << 25


@kernel
def _shuffle_rows(dealer: Dealer, decks: Decks, spare: Decks, steps: int, rng: Stream, root: int, first: int) -> None:
    rows, room, stream = borrowed((decks, spare, rng))
    for row in range(len(rows)):
        restart(stream, root, first + row)
        dealer.shuffle(rows[row], room, steps, stream)


def shuffle_rows(dealer: Dealer, spare_room: int, decks: Decks, steps: int, rng: Seed, jobs: int | None) -> None:
    """Shuffle each row of `decks` in place."""
    root, threads = root_seed(rng), thread_count(jobs)
    rows = 1 + _CARD_STEPS_A_TASK // (decks.shape[1] * max(steps, 1))

    def work(first: int) -> None:
        spare = np.empty(spare_room, np.int32)
        _shuffle_rows(dealer, decks[first : first + rows], spare, steps, nth_stream(root, first), root, first)

    for _ in in_order(work, range(0, len(decks), rows), threads if len(decks) > rows else 1):
        pass
