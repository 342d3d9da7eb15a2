"""Finds the clauses that ask for something which a message's moves do not cover.

The classifier reads a request that it has never seen as the nearest one that it knows, or as part
of the request beside it. So this goes by words: a clause is left over if what it asks for has a
word that belongs neither to the request in hand nor to the rest of the message.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

from baton.orders import Order
from graph.dialogue.moves import Answer, Ask, Chat, Give, Move, Start, WantPerson, Withdraw
from graph.dialogue.scene import Scene
from graph.dialogue.values import Part
from graph.requests.general.problem import Problem
from graph.requests.kind import RequestKind
from graph.requests.registry import Registry
from graph.requests.shop.references import in_the_orders_words
from graph.requests.shop.refund import Refund
from graph.requests.topic import Topic
from graph.understanding import CONFIDENT, Interpreter, clauses, rules
from graph.understanding.pack import packs
from tools.knowledge import Question
from tools.language.chinese import HAN

MOST_CLAUSES = 4  # that are read by themselves
STEM = 5  # letters, so that "delivered" and "delivery" are one word
_WORD = re.compile(rf"[{HAN}]|[a-z]{{3,}}")


@dataclass(frozen=True)
class Clause:
    text: str
    asks_for: str  # the words for what it wants, if it wants anything
    is_a_question: bool  # and not a wish


@dataclass(frozen=True)
class Leftovers:
    scene: Scene
    kinds: Registry
    interpreter: Interpreter

    async def covered(self, moves: list[Move]) -> list[Move]:
        """The moves, and one more for each clause that they pass over."""
        said = _clauses(self.scene.turn.text) if moves else []
        if len(said) < 2 or not all(_may_leave_some(move, self.kinds) for move in moves):
            return moves
        is_a_reply = not any(isinstance(move, Start | Ask) for move in moves)
        asking = [each for each in (said[1:] if is_a_reply else said) if _words(each.asks_for)]
        if any(isinstance(move, Chat) or _is_a_problem(move) for move in moves):
            asking = [each for each in asking if _is_another_matter(each)]
        if not asking:
            return moves
        known = _words(" ".join(clause.text for clause in said if clause not in asking))
        for move in moves:
            known |= await self._words_of(move)
        # An article seldom has a question's every word, so there one in common is enough.
        is_for_articles = all(isinstance(move, Ask) or _is_a_problem(move) for move in moves)
        kept, added = list(moves), list[Move]()
        for clause in asking[-MOST_CLAUSES:]:
            is_in_an_article = is_for_articles and _words(clause.asks_for) & known
            if is_in_an_article and not _is_an_added_wish(clause):
                continue
            if await self._is_among(clause.asks_for, known, moves):
                continue
            if await self._is_a_reason(clause, moves):
                continue
            others = [move for move in kept if not self._is_misread(move, clause)] or kept
            stands = [
                await self._stands_without(clause, m, known) for m in others if not is_a_reply
            ]
            if all(stands):
                kept, added = others, added + await self._moves_for(clause)
        return [move for move in kept if not (added and isinstance(move, Chat))] + added

    async def _words_of(self, move: Move) -> frozenset[str]:
        scene, kinds = self.scene, self.kinds
        if isinstance(move, Start) and _is_a_problem(move):
            cited = await scene.answers.cited(Question(move.text, is_a_problem=True), scene.say)
            remedies = _words_of_kind(kinds[Refund.name]) if Refund.name in kinds else frozenset()
            texts = [*(cited.evidence if cited else ()), *move.values.values()]
            return _words(" ".join(texts)) | remedies
        if isinstance(move, Start | Give):
            return _words_of_kind(kinds[move.intent]) | _words(" ".join(move.values.values()))
        if isinstance(move, Ask):
            question = scene.question(move.question, move.earlier)
            cited = await scene.answers.cited(question, scene.say)
            return _words(" ".join(cited.evidence) if cited else move.question)
        in_hand = (_words_of_kind(kinds[each.intent]) for each in scene.focus.requests)
        return frozenset[str]().union(*in_hand)

    async def _is_among(self, wanted: str, known: frozenset[str], moves: Sequence[Move]) -> bool:
        """Their own goods are nothing new, as in "I need the lamp by Friday"."""
        requests = [move for move in moves if isinstance(move, Start | Give)]
        shop = self.scene.shop if self.scene.customer.email else None
        if _words(wanted) <= known:
            return True
        if not (shop and any(self.kinds[each.intent].needs_shop for each in requests)):
            return False
        ids = filter(None, (each.values.get("order") for each in requests))
        in_hand = [order for id in ids if (order := await shop.find(id))]
        return _are_goods(wanted, known, in_hand) or _are_goods(wanted, known, await shop.all())

    async def _is_a_reason(self, clause: Clause, moves: Sequence[Move]) -> bool:
        """As in "move us to Business, we need SSO", where an article says that Business has it."""
        chosen = [
            _words(move.values.get(field.name, ""))
            for move in moves
            if isinstance(move, Start) and not self.kinds[move.intent].needs_shop
            for field in self.kinds[move.intent].fields
            if field.form == "choice"
        ]
        if not (any(chosen) and rules.holds("states_a_need", clause.text)):
            return False
        passages = await self.scene.answers.knowledge.search(self.scene.turn.text)
        texts, wanted = (_words(passage.text) for passage in passages), _words(clause.asks_for)
        return any(wanted & text and all(each <= text for each in chosen) for text in texts)

    def _is_misread(self, move: Move, clause: Clause) -> bool:
        """A wish that was taken for a question, or for a look-up with no word in common."""
        if not isinstance(move, Start | Ask) or clause.is_a_question:
            return False
        text = move.question if isinstance(move, Ask) else move.text
        wishes = [each.asks_for for each in _clauses(text) if each.asks_for]
        if wishes != [clause.asks_for] or rules.holds("question", text):
            return False
        if isinstance(move, Ask):
            return _is_an_added_wish(clause)
        kind = self.kinds[move.intent]
        return not (kind.action or _words(clause.asks_for) & _words_of_kind(kind))

    async def _stands_without(self, clause: Clause, move: Move, known: frozenset[str]) -> bool:
        """If it does not, the clause is what asks for it, in whatever words."""
        words = clauses.without_connective(clause.text).rstrip(".?!")
        if not isinstance(move, Ask | Start | Give):
            return True
        text = move.question if isinstance(move, Ask) else move.text
        if words not in text:
            return True
        rest = re.sub(rf"{re.escape(words)}[.?!]*", "", text)
        if isinstance(move, Start | Give) and not _is_a_problem(move):
            is_new = rules.holds("names_a_thing", clause.asks_for)
            if not (is_new or _asks(rest, self.kinds[move.intent])):
                return False
            read = await self.interpreter.understand(rest)
            return read.intent == move.intent and read.confidence >= CONFIDENT
        if not isinstance(move, Ask):
            return rules.holds("tells_of_a_fault", rest)
        is_answered = any(_words(each.asks_for) & known for each in _clauses(rest))
        is_a_question = rules.holds("question", rest)
        if clause.is_a_question:
            return is_answered and is_a_question
        return is_answered or is_a_question

    async def _moves_for(self, clause: Clause) -> list[Move]:
        text = clauses.without_connective(clause.text)
        read = await self.interpreter.understand(text)
        is_served = self.kinds.can_serve(read.intent) and self.scene.customer.email
        if is_served and read.confidence >= CONFIDENT and self.kinds[read.intent].is_specific:
            kind = self.kinds[read.intent]
            moves = await kind.read(Part(text=text, understanding=read), self.scene)
            if await self._is_among(clause.asks_for, _words_of_kind(kind), moves):
                return moves
        if clause.is_a_question:
            return [Ask(question=text)]
        return [WantPerson(reason="not_offered", about=text)]


def _may_leave_some(move: Move, kinds: Registry) -> bool:
    """Any other move gives staff the whole message, or says that it is not for the bot."""
    if isinstance(move, Start | Give) and not _is_a_problem(move):
        kind = kinds.get(move.intent)
        return bool(kind and kind.is_specific and not isinstance(kind, Topic))
    return isinstance(move, Start | Ask | Answer | Withdraw | Chat)


def _is_a_problem(move: Move) -> bool:
    """One that an article or a refund may end, with no word to staff."""
    if not (isinstance(move, Start) and move.intent == Problem.name):
        return False
    return move.values.get("needs") in ("article", "remedy")


def _is_another_matter(clause: Clause) -> bool:
    """Beside a problem or thanks, a question or a mere need is most likely about that."""
    is_only_a_need = rules.holds("states_a_need", clause.text) and not rules.holds(
        "adds", clause.text
    )
    return not (clause.is_a_question or is_only_a_need)


def _is_an_added_wish(clause: Clause) -> bool:
    """After "also", a word in common with the answer to the first request is mere chance."""
    is_added = rules.holds("turns", clause.text) or rules.holds("adds", clause.text)
    return is_added and not clause.is_a_question


def _asks(text: str, kind: RequestKind) -> bool:
    """Unlike a story. A command may open with a word of the request's own, such as "Book"."""
    taught = (rules.without("lead_in", each) for each in (kind.description, *kind.examples))
    verbs = _words(" ".join(each.partition(" ")[0] for each in taught))
    openings = [rules.without("lead_in", clause.text) for clause in _clauses(text)]
    is_a_command = any(rules.holds("opens_a_request", each) for each in openings)
    is_a_command |= any(_words(each.partition(" ")[0]) & verbs for each in openings)
    return is_a_command or rules.holds("question", text) or rules.holds("asks_a_favour", text)


def _clauses(text: str) -> list[Clause]:
    found: list[Clause] = []
    for piece in _pieces(text):
        words = rules.without("lead_in", piece)
        follows_a_wish = bool(found and found[-1].asks_for and not found[-1].is_a_question)
        wish = rules.find("a_wish", piece) or rules.find("a_wish", words)
        wish = wish or (rules.find("one_more_thing", piece) if follows_a_wish else None)
        question = None if wish else rules.find("a_question_of_its_own", words)
        asked = None if rules.holds("depends_on_the_last", piece) else wish or question
        wanted = rules.without("circumstances", asked["what"]) if asked else ""
        found.append(Clause(piece, wanted, is_a_question=bool(question)))
    return found


def _pieces(text: str) -> Iterator[str]:
    for start, end in clauses.sentence_spans(text):
        sentence = text[start:end]
        joints = rules.compiled("may_open_a_clause")
        starts = (each.start() for joint in joints for each in joint.finditer(sentence))
        cuts = sorted({0, *starts, len(sentence)})
        yield from filter(None, (sentence[a:b].strip(" ,，") for a, b in pairwise(cuts)))


def _are_goods(wanted: str, known: frozenset[str], orders: Sequence[Order]) -> bool:
    goods = _words(" ".join(item.name for order in orders for item in order.items))
    return _words(in_the_orders_words(wanted, orders)) <= known | goods


def _words_of_kind(kind: RequestKind) -> frozenset[str]:
    of_fields = (str(each) for f in kind.fields for each in (f.label, f.question, *f.choices))
    return _taught(kind.name, " ".join((kind.description, *kind.examples, *of_fields)))


@cache
def _taught(intent: str, definition: str) -> frozenset[str]:
    readable = (pack.examples(has_shop=True) for pack in packs() if pack.has_examples)
    return _words(" ".join([definition, *(t for each in readable for t in each.get(intent, ()))]))


def _words(text: str) -> frozenset[str]:
    words = _WORD.findall(rules.without("names_nothing", text))
    return frozenset(word.removesuffix("s")[:STEM] for word in words)
