"""What every shuffle can do."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import numpy as np

from mixwell.arguments import whole_number
from mixwell.shuffle import orders
from mixwell.shuffle.distances import Curve, Distance, Distances, Floats, Steps
from mixwell.shuffle.orders import Decks, Enumeration, Moves

if TYPE_CHECKING:
    from mixwell.compiled import Seed, Stream
    from mixwell.markov import MarkovChain

MAX_CARDS = 1000
_MAX_CARDS_SAMPLED = 1_000_000_000


class Dealer(Protocol):
    """A shuffle as compiled code runs it: a NamedTuple of its settings, with one method."""

    def shuffle(self, deck: Decks, spare: Decks, steps: int, rng: "Stream") -> None:
        """Shuffle `deck` in place `steps` times. `spare` is working room of `Shuffle._spare_room` entries."""


@dataclass(frozen=True)
class Shuffle(ABC):
    """A way to shuffle `cards` cards, numbered from 0 at the top of the starting deck.

    A subclass gives its moves (`_stages`), a fast way to make them (`_dealer`), and its distances.
    """

    cards: int

    #: The shuffle's name in a sentence, and what one step of it is called.
    name: ClassVar[str]
    step_name: ClassVar[str] = "shuffle"

    def __post_init__(self) -> None:
        object.__setattr__(self, "cards", whole_number(self.cards, "the number of cards", 2, MAX_CARDS))

    def __getstate__(self) -> dict[str, Any]:
        """Copies and pickles leave out what has been computed so far."""
        return {field: getattr(self, field) for field in self.__dataclass_fields__}

    @property
    def title(self) -> str:
        """The shuffle's name, with its settings."""
        return self.name

    @abstractmethod
    def _stages(self) -> list[Moves]:
        """One step, as random moves made in turn."""

    @abstractmethod
    def _dealer(self) -> Dealer: ...

    @abstractmethod
    def _best_distances(self) -> Distances: ...

    @property
    def _spare_room(self) -> int:
        return 2 * self.cards

    @cached_property
    def distances(self) -> Distances:
        """The best method that there is for this deck. The next four methods use it."""
        return self._best_distances()

    def total_variation(self, steps: int) -> Distance:
        """The most by which the chance of any event differs from its fair chance after `steps` steps."""
        return self.distances.total_variation(steps)

    def separation(self, steps: int) -> Distance:
        """The share of its fair chance that the least likely order lacks after `steps` steps."""
        return self.distances.separation(steps)

    def mixing_time(self, epsilon: float = 0.25, distance: str = "total_variation") -> Steps:
        """The fewest steps that bring `distance`, which may be ``"separation"``, down to `epsilon`."""
        return self.distances.mixing_time(epsilon, distance)

    def curve(self, steps: int | Iterable[int]) -> Curve:
        """Both distances after 0, 1, ..., `steps` steps, or after each of the numbers given."""
        return self.distances.curve(steps)

    def enumerated(self) -> Distances:
        """Exact distances of a small deck, from the chance of every order."""
        return self._enumeration.distances()

    def simulated(self, size: int = 4000, *, rng: "Seed" = None) -> Distances:
        """Estimated lower bounds, from how well simple statistics tell `size` shuffled decks from fair ones."""
        from mixwell.shuffle.simulation import simulated_bound

        return simulated_bound(self, whole_number(size, "size", 100, 50_000_000 // self.cards), rng)

    def chain(self) -> "MarkovChain":
        """The exact chain over all orders of a small deck. A state is a tuple: the card at each position."""
        if len(self._enumeration.orders) ** 2 > orders.MAX_TRANSITIONS and len(self._moves) > 1:
            raise self._too_large()
        return self._enumeration.chain()

    def laws(self, steps: int) -> Floats:
        """For a small deck: row k has the chance of each order after k steps, in the order of ``chain().states``."""
        return np.array(list(islice(self._enumeration.laws(), whole_number(steps, "steps", 0, 1000) + 1)))

    def sample(self, steps: int = 1, size: int | None = None, *, rng: "Seed" = None, jobs: int | None = None) -> Decks:
        """Sorted decks after `steps` steps: the card at each position, in `size` rows or, by default, one deck."""
        rows = 1 if size is None else whole_number(size, "size", 0, _MAX_CARDS_SAMPLED // self.cards)
        decks = np.empty((rows, self.cards), np.int32)
        decks[:] = np.arange(self.cards, dtype=np.int32)
        self.advance(decks, steps, rng=rng, jobs=jobs)
        return decks[0] if size is None else decks

    def advance(self, decks: Decks, steps: int = 1, *, rng: "Seed" = None, jobs: int | None = None) -> None:
        """Shuffle in place, `steps` more times, each row of an array such as `sample` returns."""
        if not (isinstance(decks, np.ndarray) and decks.dtype == np.int32 and decks.shape[1:] == (self.cards,)):
            raise ValueError(f"decks must be an int32 array with one deck of {self.cards} cards a row")
        self._advance(decks, whole_number(steps, "steps", 0, 10**9), rng, jobs)

    def _advance(self, decks: Decks, steps: int, rng: "Seed", jobs: int | None) -> None:
        from mixwell.shuffle.sampling import shuffle_rows

        shuffle_rows(self._dealer(), self._spare_room, decks, steps, rng, jobs)

    @cached_property
    def _moves(self) -> list[Moves]:
        return self._stages()

    @property
    def _is_enumerable(self) -> bool:
        return self.cards <= orders.MAX_CARDS and orders.transitions(self._moves) <= orders.MAX_TRANSITIONS

    @cached_property
    def _enumeration(self) -> Enumeration:
        if not self._is_enumerable:
            raise self._too_large()
        return Enumeration(self._moves)

    def _too_large(self) -> ValueError:
        most = min(orders.MAX_CARDS, self.cards - 1)
        return ValueError(
            f"a deck of {self.cards} cards has too many orders to enumerate: take at most {most} cards, or use "
            "total_variation, separation, mixing_time and sample, which work at this size"
        )
