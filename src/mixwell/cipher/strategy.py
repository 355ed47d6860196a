"""Which hypotheses to search, and how hard.

The likeliest come first, and most ciphers end there. If none reads fluently, cheap statistics and short searches on
small tables rank the other languages and kinds, and the best of those are searched too. What is left of the effort
goes to whichever stand highest.
"""

import zlib
from collections.abc import Callable

from mixwell.cipher import chance
from mixwell.cipher.attack import Attack
from mixwell.cipher.hypotheses import Hypotheses, Hypothesis
from mixwell.cipher.knowledge import Contradiction, Knowledge
from mixwell.engine.budget import Budget

_LIKELY_FORM = -3.0
# Below this many symbols, scouting tells too little to be worth doing before the first hypothesis is exhausted.
_SHORT = 70


class Campaign:
    """All the searches for one ciphertext. `after_round` is called after each round of each."""

    def __init__(
        self,
        hypotheses: Hypotheses,
        kinds: list[str],
        knowledge: Knowledge,
        root: int,
        jobs: int | None,
        budget: Budget,
        steps: int | None,
        after_round: Callable[[list[Attack]], None],
    ) -> None:
        self._hypotheses, self._kinds, self._knowledge = hypotheses, kinds, knowledge
        self._root, self._jobs, self._budget, self._steps, self._after_round = root, jobs, budget, steps, after_round
        self._made: dict[tuple[object, ...], Attack | None] = {}
        self._streams: dict[Attack, int] = {}
        self._contradictions: list[Contradiction] = []
        self.attacks: list[Attack] = []

    def run(self) -> list[Attack]:
        """Search, and return the attacks that were made."""
        leads = self._leads()
        for lead in leads:
            self._deepen(lead)
        if leads:
            best = max(leads, key=lambda lead: lead.standing)
            self._pursue(best, best.most_rounds if best.length < _SHORT else 2)
        if not self._is_won():
            for kinds in self._rival_kinds(leads):
                for rival in self._scouted(kinds, leads):
                    self._deepen(rival)
                if self._is_won():
                    break
            else:
                self._persist(leads)
        self._raise_if_hopeless(leads)
        return self.attacks

    def _leads(self) -> list[Attack]:
        """For each likely form, the simplest kind in the likeliest language."""
        chosen: dict[object, Hypothesis] = {}
        for kind in self._kinds[:2]:
            if self._hypotheses.forms[0][1] not in chosen:
                for hypothesis in self._hypotheses.of_kind(kind, _LIKELY_FORM, first_language=True):
                    chosen.setdefault(hypothesis.text.form, hypothesis)
        likeliest_first = sorted(chosen.values(), key=lambda hypothesis: -hypothesis.prior)
        return [attack for attack in map(self._attack, likeliest_first) if attack]

    def _rival_kinds(self, leads: list[Attack]) -> list[list[str]]:
        flat = not leads or chance.is_flat(leads[0].counts)
        periodic = [["vigenere", "beaufort"]]
        groups = [["columnar"], *periodic * flat, ["substitution"], *periodic * (not flat)]
        # More freedom in the key would only hide a contradiction.
        groups += [["homophonic"]] * (not self._contradictions or self._kinds == ["homophonic"])
        return [kinds for group in groups if (kinds := [kind for kind in group if kind in self._kinds])]

    def _scouted(self, kinds: list[str], leads: list[Attack]) -> list[Attack]:
        """The hypotheses of these kinds that deserve a proper search."""
        hypotheses = [hypothesis for kind in kinds for hypothesis in self._hypotheses.of_kind(kind)]
        if kinds == ["homophonic"] and kinds != self._kinds:
            # With as few symbols as letters this is a last resort, for which the likeliest language must do.
            hypotheses = [one for one in hypotheses if len(one.text.symbols) > len(one.letters) or one is hypotheses[0]]
        likeliest = max((hypothesis.prior for hypothesis in hypotheses), default=0.0)
        promise = {}
        for hypothesis in hypotheses:
            too_short = len(hypothesis.text.stream) < _SHORT and kinds == ["homophonic"] != self._kinds
            worthwhile = hypothesis.prior > likeliest - 11 and not too_short and not self._is_spent()
            if worthwhile and (attack := self._attack(hypothesis)):
                promise[attack] = attack.scout(self._streams[attack] + 1) + attack.prior
        ranked = sorted(promise, key=lambda attack: -promise[attack])
        if kinds == ["columnar"] != self._kinds:
            ranked = [attack for attack in ranked if promise[attack] > -10]
        close = [one for one in ranked[:4] if promise[one] > promise[ranked[0]] - max(8, 0.05 * one.length)]
        if "vigenere" in kinds or "beaufort" in kinds:
            # Letter frequencies say little about a long key.
            close += [attack for attack in ranked if attack.prior == likeliest and attack not in close]
        return [attack for attack in close if not attack.rounds]

    def _persist(self, leads: list[Attack]) -> None:
        """Take turns among the best, until one wins or all have had their rounds."""
        while not self._is_spent():
            best = max((attack.standing for attack in self.attacks), default=0.0)
            ranked = sorted(self.attacks, key=lambda attack: -attack.standing)
            # Until a search breaks through, its standing says little, so the likeliest of each kind stays in.
            by_prior = sorted(self.attacks, key=lambda attack: attack.prior)
            likeliest = {attack.kind: attack for attack in by_prior if attack.is_plausible}
            hopeful = dict.fromkeys([*leads[:1], *ranked[:1], *likeliest.values()])
            turn = [
                one
                for one in hopeful
                if self._has_rounds_left(one) and (best < 20 or one.standing > best - 60 or one in leads)
            ]
            for attack in turn:
                self._deepen(attack)
                if self._is_won():
                    return
            if not turn:
                return

    def _is_won(self) -> bool:
        """Whether the best reading, searched until it is settled, is fluent."""
        if not self.attacks:
            return False
        best = max(self.attacks, key=lambda attack: attack.standing)
        if best.is_fluent:
            self._pursue(best, best.most_rounds)
        return best.is_fluent or self._is_spent()

    def _pursue(self, attack: Attack, rounds: int) -> None:
        while attack.rounds < rounds and self._has_rounds_left(attack) and not self._is_spent():
            self._deepen(attack)

    def _has_rounds_left(self, attack: Attack) -> bool:
        # Only a homophonic search keeps gaining from more effort, so only it uses all the time or steps it is given.
        given = self._budget.time_limit is not None or self._steps is not None
        unbounded = (
            given and attack.kind == "homophonic" and (len(attack.text.symbols) > attack.size or len(self._kinds) == 1)
        )
        return not attack.is_settled and (unbounded or attack.rounds < attack.most_rounds)

    def _is_spent(self) -> bool:
        if not any(attack.pool and len(attack.pool.scores) for attack in self.attacks):
            return False
        return bool(self._budget.stop()) or (
            self._steps is not None and sum(one.steps for one in self.attacks) >= self._steps
        )

    def _deepen(self, attack: Attack) -> None:
        if not self._is_spent():
            if attack not in self.attacks:
                self.attacks.append(attack)
            attack.deepen(self._streams[attack], self._jobs, self._budget)
            self._after_round(self.attacks)

    def _attack(self, hypothesis: Hypothesis) -> Attack | None:
        name = (
            hypothesis.kind,
            hypothesis.text.form,
            hypothesis.letters,
            hypothesis.source if isinstance(hypothesis.source, str) else "",
        )
        if name not in self._made:
            try:
                attack = self._made[name] = hypothesis.attack(self._knowledge)
                # Streams follow from the hypothesis, so choosing a kind or a language by hand changes no search.
                self._streams[attack] = (self._root + (zlib.crc32(repr(name).encode()) << 30)) % 2**62
            except Contradiction as contradiction:
                self._made[name] = None
                self._contradictions.append(contradiction)
        return self._made[name]

    def _raise_if_hopeless(self, leads: list[Attack]) -> None:
        if self._contradictions and not leads and not any(attack.is_fluent for attack in self.attacks):
            raise self._contradictions[0]
        if not self.attacks:
            if self._hypotheses.refusals:
                raise self._hypotheses.refusals[0]
            raise ValueError(
                f"the text cannot be a {' or '.join(self._kinds)} cipher in the language and form chosen: "
                "it has no symbols, too many, or not that language's letters"
            )
