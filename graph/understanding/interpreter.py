"""Puts the intent, the slots, the triage and the language of a message together."""

import hashlib
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from cachetools import LRUCache

from baton.model import Value
from baton.vocabulary import Category, Priority, Sentiment
from graph.understanding import clauses, cues, rules, triage
from graph.understanding.classifier import CONFIDENT
from graph.understanding.intents import BY_RULE, IntentScorer, Kind, Scored, Scores
from graph.understanding.language import Language, read_language
from graph.understanding.options import UnderstandingOptions, compile_order_pattern
from graph.understanding.pack import pack_of
from graph.understanding.replies import Courtesy, read_courtesy
from graph.understanding.values.slots import Slots, read_extent, read_slots
from tools.language.embeddings import Embedder

_WORTH_OFFERING = 0.08
_MOST_PIECES = 3
_MOST_CANDIDATES = 6
_UNRELATED = 0.15  # a cosine, below which a problem is not the reason for the request beside it


class Understanding(Value):
    intent: str  # the name of a kind of request
    confidence: float
    slots: Slots = Slots()
    priority: Priority = "normal"
    sentiment: Sentiment = "neutral"
    category: Category = "other"
    courtesy: Courtesy | None = None
    continues: bool = False  # it only completes or corrects the request before it
    language: Language | None = None
    alternatives: tuple[str, ...] = ()  # worth offering when unsure, best first
    near_misses: dict[str, float] = {}  # a team's own kinds that it nearly is, best first
    values: dict[str, str] | None = None  # its fields, where an LLM has read them


class _Piece(NamedTuple):
    text: str
    read: Understanding
    turns: bool  # it says that it is another matter


class Interpreter:
    def __init__(
        self,
        embedder: Embedder,
        kinds: Iterable[Kind],
        options: UnderstandingOptions,
        own: Mapping[str, Sequence[str]],
        *,
        has_shop: bool,
    ) -> None:
        """Fits the classifiers to the built-in `kinds`, and to the team's `own`. Blocks."""
        self._embedder, self._kinds, self._options, self._own = embedder, [*kinds], options, own
        self._has_shop, self._forms = has_shop, {has_shop: self}
        self._recent: LRUCache[str, Understanding] = LRUCache(256)
        self._intents = IntentScorer(
            embedder, self._kinds, {**options.examples, **own}, has_shop=has_shop
        )
        # The first example is a title, such as "Extend a trial". Others may be commands too.
        titles = (texts[0] for texts in own.values() if texts)
        commands = (t for texts in own.values() for t in texts if rules.holds("a_command", t))
        pleas = (rules.find("a_plea", text) for texts in own.values() for text in texts)
        openings = (*titles, *commands, *(plea["verb"] for plea in pleas if plea))
        self._verbs = frozenset(verb for each in openings for verb in each.lower().split()[:1])
        source = options.order_pattern
        self._order_pattern = compile_order_pattern(source) if source else None
        learnt = ascii((self._intents.examples, rules.rules_by_language(), source))
        self.version = f"{embedder.name}+{hashlib.sha256(learnt.encode()).hexdigest()[:8]}"

    def for_desk(self, *, has_shop: bool) -> "Interpreter":
        """With no shop, nothing is about orders. Blocks, the first time that the form changes."""
        if has_shop not in self._forms:
            self._forms[has_shop] = type(self)(
                self._embedder, self._kinds, self._options, self._own, has_shop=has_shop
            )
        return self._forms[has_shop]

    def reads(self, language: Language | None) -> bool:
        """Whether its pack has examples, without which only an LLM can read it."""
        pack = pack_of(language)
        return pack.has_examples and language in (None, pack.code, pack.traditional_code)

    def read_slots(self, text: str) -> Slots:
        slots = read_slots(text, self._order_pattern)
        return slots if self._has_shop else slots.model_copy(update={"order_ids": ()})

    async def understand(self, text: str) -> Understanding:
        """One turn asks about the same clause several times, so recent answers are kept."""
        if (found := self._recent.get(text)) is None:
            found = self._recent[text] = await self._understood(text)
        return found

    async def _understood(self, text: str) -> Understanding:
        slots, courtesy = self.read_slots(text), read_courtesy(text)
        chat = Scored({"smalltalk": BY_RULE}, is_incident=False)
        scores, is_incident, near = chat if courtesy else await self._intents.read(text, slots)
        intent = max(scores, key=scores.__getitem__)
        confidence = min(scores[intent], 1.0)
        if intent == "smalltalk" and not courtesy and rules.holds("says_thanks", text):
            courtesy = "thanks"
        sentiment = triage.read_sentiment(text, intent)
        return Understanding(
            intent=intent,
            confidence=confidence,
            slots=slots,
            priority=triage.read_priority(text, intent, sentiment, is_incident=is_incident),
            sentiment=sentiment,
            category=triage.read_category(text, intent),
            courtesy=courtesy,
            language=read_language(text),
            alternatives=self._alternatives(scores) if confidence < CONFIDENT else (),
            near_misses=dict(near),
        )

    async def split(self, text: str) -> list[str]:
        """The separate requests, questions and problems in a message. Nearly always one."""
        spans = clauses.spans(text, self._verbs)
        if not 1 < len(spans) <= _MOST_CANDIDATES or cues.wants_person(text):
            return [text]
        bounds: list[list[int]] = []
        matters: list[_Piece] = []
        for start, end in spans:
            words = clauses.without_connective(text[start:end])
            turns = rules.holds("turns", text[start:end]) or rules.holds("announces_several", text)
            piece = _Piece(words, await self.understand(words), turns)
            # A wish before an "also" is a matter, even if it is not understood.
            is_set_apart = rules.holds("turns", text[end:]) and rules.holds("asks_a_favour", words)
            is_a_matter = is_set_apart or self._is_a_matter(piece, is_first=not bounds)
            is_new = is_a_matter and all([await self._differ(each, piece) for each in matters])
            if not bounds or (is_new and matters and len(bounds) < _MOST_PIECES):
                bounds.append([start, end])
            bounds[-1][1] = end
            if is_new:
                matters.append(piece)
            elif is_a_matter and matters[-1].read.intent == "complaint":
                matters[-1] = piece  # the problem was only the reason for it
        if len(bounds) == 1:
            return [text]
        return [clauses.without_connective(text[start:end]) for start, end in bounds]

    async def afterthought(self, text: str) -> str | None:
        """A last question that `split` leaves with the request, since it points back to that."""
        *before, (start, end) = clauses.spans(text, self._verbs)
        last = clauses.without_connective(text[start:end])
        read = await self.understand(last) if before else None
        is_a_question = read and read.intent == "question" and read.confidence >= CONFIDENT
        return last if is_a_question else None

    def _is_a_matter(self, piece: _Piece, *, is_first: bool) -> bool:
        intent = piece.read.intent
        if piece.read.confidence < CONFIDENT or intent == "talk_to_human":
            return False
        if intent == "question":
            has_its_own_story = is_first and bool(re.search(r"[.!] .*\?", piece.text))
            stands_alone = has_its_own_story or not rules.holds("points_back", piece.text)
            return piece.turns or (stands_alone and rules.holds("asks_within", piece.text))
        return intent == "complaint" or self._intents.is_specific(intent)

    async def _differ(self, earlier: _Piece, piece: _Piece) -> bool:
        first, second = earlier.read, piece.read
        ids, intents = (
            (first.slots.order_ids, second.slots.order_ids),
            {first.intent, second.intent},
        )
        if all(ids) and ids[0] != ids[1]:
            return True
        if "complaint" in intents:
            return await self._is_no_reason(earlier, piece)
        # "Can I have just the tax?" says how much the refund before it is for.
        may_give_a_sum = first.intent == "refund_request" and second.intent not in self._own
        if (
            may_give_a_sum
            and not (ids[1] or second.slots.address)
            and read_extent(piece.text).speaks
        ):
            return False
        # A cancellation returns the money, and whoever asks for a refund also asks when.
        about_money = intents <= {"cancel_order", "refund_request", "refund_status"}
        return second.intent == "question" or not (len(intents) == 1 or about_money)

    async def _is_no_reason(self, earlier: _Piece, piece: _Piece) -> bool:
        """A problem is most often the reason for the request beside it, and is read with that."""
        problem, other = sorted((earlier, piece), key=lambda each: each.read.intent != "complaint")
        intent = other.read.intent
        is_a_remedy = intent in ("refund_request", "refund_status") or (
            intent == "cancel_order" and not other.read.slots.order_ids
        )
        if intent == "complaint" or is_a_remedy:
            return False
        if piece.turns:
            return True
        kind = self._intents.kinds.get(intent)
        if (kind and kind.needs_shop) or rules.holds("points_back", piece.text):
            return False
        meanings = [await self._embedder.embed(each.text) for each in (problem, other)]
        is_unrelated = float((meanings[0] * meanings[1]).sum()) < _UNRELATED
        return is_unrelated and rules.holds("tells_of_a_fault", problem.text)

    def _alternatives(self, scores: Scores) -> tuple[str, ...]:
        ranked = sorted(scores, key=scores.__getitem__, reverse=True)
        offered = [
            name for name in ranked if name == "question" or self._intents.is_specific(name)
        ][:3]
        if ranked[0] in ("out_of_scope", "smalltalk") or len(offered) < 2:
            return ()
        return tuple(offered if scores[offered[-1]] >= _WORTH_OFFERING else offered[:2])
