"""Adds up how the answers from articles and saved answers were received."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from handover.reports.report import Answers, SavedUse, Sparing, UnhelpfulArticle
from handover.storage.figures import Figure
from tools.knowledge.saved.answer import SavedAnswer, saved_id

RANKED = 20
Given = tuple[str, str | None]  # a ticket, and the answer's message


class AnswerTally:
    def __init__(self) -> None:
        self._articles: dict[Given, Sequence[str]] = {}
        self._titles: dict[str, str] = {}
        self._helped: dict[Given, bool] = {}
        self.had_staff: set[str] = set()  # tickets

    def add(self, figure: Figure) -> None:
        """An answer, or feedback on one that may be from before the period."""
        given, details = (figure.ticket, figure.message), figure.details
        self._articles[given] = list(details["articles"])
        self._titles |= details["articles"]
        if figure.kind == "feedback":  # their last word on it counts
            self._helped[given] = details["helped"]

    def answers(self, saved: Sequence[SavedAnswer]) -> Answers:
        titles = self._titles | {each.article_id: each.question for each in saved}
        counts = Counter(
            (article, self._helped.get(given))
            for given, articles in self._articles.items()
            for article in articles
        )
        unhelpful = [
            UnhelpfulArticle(
                article=article,
                title=titles[article],
                given=sum(counts[article, mark] for mark in (True, False, None)),
                helpful=counts[article, True],
                not_helpful=count,
            )
            for (article, helped), count in counts.items()
            if helped is False
        ]
        unhelpful.sort(key=lambda each: (-each.not_helpful, each.given, each.article))
        marks = Counter(self._helped.values())
        return Answers(
            given=len(self._articles),
            helpful=marks[True],
            not_helpful=marks[False],
            unhelpful=unhelpful[:RANKED],
        )

    def sparing(self, saved: Sequence[SavedAnswer]) -> Sparing:
        questions = {each.id: each.question for each in saved}
        tickets: defaultdict[str, set[str]] = defaultdict(set)
        for (ticket, _), articles in self._articles.items():
            for id in filter(None, map(saved_id, articles)):
                tickets[id].add(ticket)
        let_down = {ticket for (ticket, _), helped in self._helped.items() if not helped}
        spared = {id: own - self.had_staff - let_down for id, own in tickets.items()}
        uses = [
            SavedUse(
                id=id, question=questions.get(id, ""), tickets=len(own), spared=len(spared[id])
            )
            for id, own in tickets.items()
        ]
        uses.sort(key=lambda each: (-each.spared, -each.tickets, each.id))
        return Sparing(
            saved=len(saved),
            tickets_spared=len(set[str]().union(*spared.values())),
            answers=uses[:RANKED],
        )
