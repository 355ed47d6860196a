"""Which hypotheses to search, and how hard.

The likeliest come first, and most ciphers end there. If none reads fluently, cheap statistics and short searches on
small tables rank the other languages and kinds, and the best of those are searched too. What is left of the effort
goes to whichever stand highest.
"""

import zlib
from collections.abc import Callable, Iterator

from mixwell.cipher import chance
from mixwell.cipher.attack import Attack
from mixwell.cipher.homophonic import HomophonicAttack
from mixwell.cipher.hypotheses import Hypotheses, Hypothesis
from mixwell.cipher.knowledge import Contradiction, Knowledge
from mixwell.cipher.substitution import SubstitutionAttack
from mixwell.engine.budget import Budget
from mixwell.language import LANGUAGES

_LIKELY_FORM = -3.0
# Below this many symbols, scouting tells too little to be worth doing before the leads have had a good try.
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
        self._made: dict[str, Attack | None] = {}
        self._streams: dict[Attack, int] = {}
        self._contradictions: list[Contradiction] = []
        self.attacks: list[Attack] = []

    def run(self) -> list[Attack]:
        """Search, and return the attacks that were made."""
        leads = self._leads()
        for lead in leads:
            self._deepen(lead)
        for lead in leads:
            if not any(other.is_settled and other.is_fluent for other in leads):
                self._pursue(lead, 5 if lead.length < _SHORT else 2)
        if not self._is_over():
            for turn, rivals in enumerate(self._rivals(leads), 2):
                for rival in self._scouted(rivals, turn):
                    self._deepen(rival)
                if self._is_over():
                    break
            else:
                self._persist(leads)
        self._raise_if_hopeless(leads)
        return self.attacks

    @property
    def _best(self) -> Attack:
        return max(self.attacks, key=lambda attack: attack.standing)

    def _leads(self) -> list[Attack]:
        """For each likely form, the simplest kind in the likeliest language."""
        found = self._hypotheses.of_kind(self._kinds[0], _LIKELY_FORM, first_language=True)
        if len(self._kinds) > 1 and not any(hypothesis.prior == 0 for hypothesis in found):
            found += self._hypotheses.of_kind("homophonic", _LIKELY_FORM, first_language=True)
        found.sort(key=lambda hypothesis: -hypothesis.prior)
        chosen: dict[object, Hypothesis] = {}
        for hypothesis in found:
            if hypothesis.prior > found[0].prior - 4.5:
                chosen.setdefault(hypothesis.text.form, hypothesis)
        return [attack for attack in map(self._attack, chosen.values()) if attack]

    def _rivals(self, leads: list[Attack]) -> Iterator[list[Hypothesis]]:
        """Groups of hypotheses to scout, in the order that the symbols' frequencies suggest."""

        def of(*kinds: str, odds: float = _LIKELY_FORM) -> list[Hypothesis]:
            """The likeliest spelling of each language, for each form."""
            found = [one for kind in kinds if kind in self._kinds for one in self._hypotheses.of_kind(kind, odds)]
            return list({(one.kind, one.text, one.source): one for one in reversed(found)}.values())[::-1]

        many_symbols = bool(leads) and leads[0].kind == "homophonic" and leads[0].is_plausible
        flat = not leads or chance.is_flat(leads[0].counts)
        yield of("columnar")
        if not many_symbols or len(self._kinds) == 1:
            yield of("vigenere", "beaufort") if flat else []
        yield of("substitution")
        # More freedom in the key would only hide a contradiction.
        homophonic = of("homophonic") if not self._contradictions or self._kinds == ["homophonic"] else []
        yield [one for one in homophonic if len(one.text.symbols) > len(one.letters) or len(self._kinds) == 1]
        yield of("substitution", odds=-9.0)
        if not many_symbols:
            yield of("vigenere", "beaufort", odds=-9.0)
        if homophonic and len(homophonic[0].text.stream) >= _SHORT:
            yield [one for one in of("homophonic", odds=-9.0) if one.source == homophonic[0].source]

    def _scouted(self, hypotheses: list[Hypothesis], turn: int) -> list[Attack]:
        """Those that deserve a proper search."""
        promise = {}
        for hypothesis in hypotheses:
            if not self._is_spent() and (attack := self._attack(hypothesis)):
                promise[attack] = attack.prior + attack.scout(self._streams[attack] + turn)
        ranked = sorted(promise, key=lambda attack: -promise[attack])
        if len(self._kinds) > 1:
            ranked = [attack for attack in ranked if attack.kind != "columnar" or attack.is_plausible]
        close = [one for one in ranked[:3] if promise[one] > promise[ranked[0]] - max(6, 0.05 * one.length)]
        # Letter frequencies say little about a long keyword, so the likeliest language is searched whatever they say.
        likeliest = max((attack.prior for attack in ranked), default=0.0)
        close += [one for one in ranked if one.kind in ("vigenere", "beaufort") and one.prior == likeliest]
        return [attack for attack in dict.fromkeys(close) if not attack.rounds]

    def _persist(self, leads: list[Attack]) -> None:
        """Take turns among the hopeful, until one wins or all have had their rounds."""
        for attack in self._second_tries():
            self._try_other_spellings(attack)
        while self.attacks and not self._is_over():
            # Until a search breaks through, its standing says little, so the likeliest of each kind stays in.
            by_prior = sorted(self.attacks, key=lambda attack: attack.prior)
            likeliest = {attack.kind: attack for attack in by_prior if attack.is_plausible}
            hopeful = dict.fromkeys([*leads[:2], self._best, *likeliest.values(), *self._second_tries()])
            turn = [attack for attack in hopeful if self._has_rounds_left(attack)]
            for attack in turn:
                self._deepen(attack)
                if self._is_over():
                    return
            if not turn:
                return

    def _second_tries(self) -> list[Attack]:
        """Scouting may name the right language and still miss the key."""
        young = [attack for attack in self.attacks if attack.kind == "substitution" and attack.rounds < 4]
        return [attack for attack in young if attack.length >= _SHORT and attack.is_plausible]

    def _is_over(self) -> bool:
        """Whether the effort is spent or the best reading is fluent. A fluent one is first searched to the end."""
        if self.attacks and self._best.is_fluent:
            self._try_other_spellings(self._best)
            self._try_homophones(self._best)
            self._pursue(self._best, self._best.rounds + self._best.most_rounds)
            return True
        return self._is_spent()

    def _try_other_spellings(self, found: Attack) -> None:
        """A text reads fairly well with the wrong accents, or in a sister language."""
        code = found.tables.model.code
        if code and len(LANGUAGES[code].spellings) > 1 and found.kind != "homophonic":
            for hypothesis in self._hypotheses.of_kind(found.kind, _LIKELY_FORM):
                alike = (
                    hypothesis.source in (code, LANGUAGES[code].sister)
                    and hypothesis.text.form.spaces == found.text.form.spaces
                )
                if alike and (attack := self._attack(hypothesis)):
                    self._pursue(attack, 2 if found.kind == "substitution" else 1)

    def _try_homophones(self, found: Attack) -> None:
        """A cipher with a few homophones reads fairly well without them."""
        if "homophonic" in self._kinds and isinstance(found, SubstitutionAttack) and found.wants_homophones:
            for hypothesis in self._hypotheses.of_kind("homophonic"):
                alike = hypothesis.text is found.text and hypothesis.source in (
                    found.tables.model,
                    found.tables.model.code,
                )
                if alike and isinstance(attack := self._attack(hypothesis), HomophonicAttack):
                    attack.begin_from(found)
                    self._pursue(attack, 4)
                    attack.weigh_as_variant_of(found)

    def _pursue(self, attack: Attack, rounds: int) -> None:
        while attack.rounds < rounds and self._has_rounds_left(attack) and not self._is_spent():
            self._deepen(attack)

    def _has_rounds_left(self, attack: Attack) -> bool:
        # Only a homophonic search keeps gaining from more effort, so only it uses all the time or steps it is given.
        given = self._budget.time_limit is not None or self._steps is not None
        far_fetched = attack.kind == "homophonic" and not attack.is_plausible and len(self._kinds) > 1
        unbounded = given and attack.kind == "homophonic" and not far_fetched
        rounds = 3 if far_fetched else attack.most_rounds
        improving = attack.is_fluent and not attack.unchanged_rounds
        return not attack.is_settled and (unbounded or improving or attack.rounds < rounds)

    def _is_spent(self) -> bool:
        out_of_steps = self._steps is not None and sum(attack.steps for attack in self.attacks) >= self._steps
        return bool(out_of_steps or self._budget.stop()) and any(attack.rounds for attack in self.attacks)

    def _deepen(self, attack: Attack) -> None:
        if not self._is_spent():
            if attack not in self.attacks:
                self.attacks.append(attack)
            attack.deepen(self._streams[attack], self._jobs, self._budget)
            self._after_round(self.attacks)

    def _attack(self, hypothesis: Hypothesis) -> Attack | None:
        name = hypothesis.name
        if name not in self._made:
            try:
                attack = self._made[name] = hypothesis.attack(self._knowledge)
                # Streams follow from the hypothesis, so choosing a kind or a language by hand changes no search.
                self._streams[attack] = (self._root + (zlib.crc32(name.encode()) << 30)) % 2**62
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
            kind = "cipher" if len(self._kinds) > 1 else f"{self._kinds[0]} cipher"
            raise ValueError(
                f"the text cannot be a {kind} in the language and form chosen: "
                "it has no symbols, too many, or not that language's letters"
            )
