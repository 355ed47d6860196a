"""A user's own shuffle, given as a function."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, cast

import numpy as np

from mixwell.engine.outcomes import UnlistableError, outcomes
from mixwell.shuffle.base import Dealer, Shuffle
from mixwell.shuffle.distances import Distances
from mixwell.shuffle.orders import Decks, Moves, gather

if TYPE_CHECKING:
    from mixwell.compiled import Seed, Stream

_TRIALS = 30
_MAX_WAYS = 1_000_000


def parameters_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """A built-in function that has no signature is taken to want a deck."""
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:
        return [inspect.Parameter("deck", inspect.Parameter.POSITIONAL_ONLY)]


@dataclass(frozen=True)
class Custom(Shuffle):
    """The shuffle whose one step is ``step(deck, rng)``, or ``step(deck)``.

    `deck` is a list, top card first. The function changes it in place or returns the new order. `rng` is a
    `numpy.random.Generator`. If the function draws only from `rng`, a small deck's chain and distances are exact.
    Otherwise distances are estimated, as by `simulated` with this shuffle's `rng`.

    With ``compiled=True`` Numba compiles the function for sampling. It must then change an array in place, and draw
    with ``rng.integers`` and ``rng.random``, one number at a time.

    >>> def top_to_random(deck, rng):
    ...     deck.insert(rng.integers(len(deck)), deck.pop(0))
    >>> round(Custom(5, top_to_random).total_variation(4), 6)
    0.404
    """

    step: Callable[..., Any]
    compiled: bool = False
    rng: "Seed" = None

    name = "your own shuffle"

    def __post_init__(self) -> None:
        super().__post_init__()
        if not callable(self.step):
            raise ValueError(f"step must be a function of (deck, rng), not {self.step!r}")

    @property
    def title(self) -> str:
        name = getattr(self.step, "__name__", "")
        return name if name.isidentifier() else self.name

    @cached_property
    def _takes_rng(self) -> bool:
        return any(
            second.name == "rng" or (second.default is second.empty and second.kind <= second.POSITIONAL_OR_KEYWORD)
            for second in parameters_of(self.step)[1:2]
        )

    def _call(self, deck: list[int], rng: Any) -> list[int]:
        """One step, checked."""
        held = np.array(deck, np.int32) if self.compiled else deck.copy()
        result = self.step(held, rng) if self._takes_rng else self.step(held)
        order: Any = held if result is None else result
        try:
            order = order.tolist() if isinstance(order, np.ndarray) else list(order)
            whole = len(order) == len(deck) and set(order) == set(deck)
        except TypeError:
            whole = False
        if not whole:
            raise ValueError(
                f"a step must keep each of the {self.cards} cards once, but {self.title} gave {str(order)[:200]}"
            )
        return cast(list[int], order)

    def _advance(self, decks: Decks, steps: int, rng: "Seed", jobs: int | None) -> None:
        if self.compiled:
            # Plain Python checks a step first, so that a faulty one fails with a message and not inside the kernel.
            self._call(list(range(self.cards)), np.random.default_rng(0))
            super()._advance(decks, steps, rng, jobs)
            return
        generator = np.random.default_rng(rng)
        for row in decks:
            deck = row.tolist()
            for _ in range(steps):
                deck = self._call(deck, generator)
            row[:] = deck

    def _dealer(self) -> Dealer:
        return self._compiled_dealer

    @cached_property
    def _compiled_dealer(self) -> Dealer:
        from mixwell.compiled import jitable

        step = jitable(getattr(self.step, "py_func", self.step))

        def shuffle(_: Any, deck: Decks, spare: Decks, steps: int, rng: "Stream") -> None:
            for _step in range(steps):
                step(deck, rng)

        # The class takes the function's module, so that the kernel cache names it after its code, as a user's class.
        members = {"shuffle": shuffle, "__module__": "user", "__slots__": ()}
        dealer: Dealer = type("OwnDealer", (_Settings,), members)(self.cards)
        return dealer

    def _stages(self) -> list[Moves]:
        try:
            self._check_listable()
            return [gather(outcomes(lambda rng: self._call(list(range(self.cards)), rng), _MAX_WAYS))]
        except UnlistableError as error:
            raise UnlistableError(
                f"{self.title} has no exact chain here, though sample and simulated work: {error}"
            ) from None

    def _check_listable(self) -> None:
        """The same draws must make the same move, whatever the cards' faces."""
        sorted_deck = list(range(self.cards))
        for seed in range(_TRIALS):
            move = self._call(sorted_deck, np.random.default_rng(seed))
            if self._call(sorted_deck, np.random.default_rng(seed)) != move:
                raise UnlistableError("it draws from somewhere other than its second argument, rng")
            deck = np.random.default_rng([seed, 1]).permutation(self.cards)
            if self._call(deck.tolist(), np.random.default_rng(seed)) != deck[move].tolist():
                raise UnlistableError("its move depends on the cards' faces, not only on their positions")

    def _best_distances(self) -> Distances:
        try:
            if self._is_enumerable:
                return self.enumerated()
        except UnlistableError:
            pass
        return self.simulated(4000 if self.compiled else 1000, rng=self.rng)


class _Settings(NamedTuple):
    cards: int
