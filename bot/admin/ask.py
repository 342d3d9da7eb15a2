"""`baton ask`: what a customer would get for a question, and why."""

import json
from contextlib import AsyncExitStack
from dataclasses import asdict, dataclass, replace
from typing import cast

from baton.errors import SetupError
from baton.masking import mask_with_passwords
from baton.text import storable
from baton.wording import LANGUAGES, TEAM, Wording, counted
from bot.admin.evaluation.messages.predictions import CUSTOMER, Predictor
from bot.admin.stored import has_a_redis, open_redis
from bot.app.models import Models
from bot.config.baton_toml import Config
from bot.config.settings import Settings
from graph.conversation.agents.monitor import is_sent_with_handover
from graph.conversation.state import ConversationState, TurnContext, draft_of, fault_of, reading_of
from graph.dialogue.moves import Ask
from graph.dialogue.values import Draft, Turn
from graph.understanding import CONFIDENT, read_language
from handover.conversation.handing_over import handover_notice
from handover.reports.words import printable
from tools.knowledge import Question, Verdict
from tools.knowledge.saved.library import KnowledgeWithSaved
from tools.knowledge.saved.store import SavedAnswers

TICKET = "T-1001"
CANDIDATES = 5


@dataclass(frozen=True)
class Candidate:
    id: str
    title: str
    url: str | None
    chance: float
    text: str


@dataclass(frozen=True)
class Explanation:
    """`--json` prints exactly this."""

    question: str
    intent: str | None
    confidence: float
    sent: list[str]  # the ids of the articles and saved answers in the reply
    reply: str
    handover: str | None  # the reason, if staff would get it
    why: str
    needed: float
    candidates: list[Candidate]
    saved_answers: int | None  # None if there is no Redis to read them from
    notes: list[str]


async def print_explanation(settings: Settings, typed: str, *, as_json: bool) -> None:
    config = Config.load(settings.baton_config)
    text, longest = mask_with_passwords(storable(typed).strip()), config.desk.message_characters
    if not 0 < len(text) <= longest:
        raise SetupError(f"Give a question of up to {longest:,} characters, in quotes.")
    models, notes, saved = await Models.load(settings.without_llm(), config), [], None
    if not models.knowledge.article_ids:
        notes.append("There are no help articles. Name some with --knowledge or BATON_KNOWLEDGE.")
    if settings.llm_model:
        notes.append("This is the local model's reading. With LLM_MODEL, the reply may differ.")
    async with AsyncExitStack() as stack:
        try:
            store = SavedAnswers(await stack.enter_async_context(open_redis(settings)))
        except SetupError as error:
            if has_a_redis(settings):  # a desk that has never run has saved nothing
                notes.append(f"Saved answers are left out, since Redis cannot be reached. {error}")
        else:
            knowledge = KnowledgeWithSaved(models.knowledge, store, models.embedder)
            models, saved = replace(models, knowledge=knowledge), len(await store.all())
        predictor = Predictor.of(models, config, has_shop=config.has_shop(settings))
        found = replace(await _explain(predictor, config, text), saved_answers=saved, notes=notes)
    print(json.dumps(asdict(found), indent=2) if as_json else printable(_in_words(found)))


async def _explain(predictor: Predictor, config: Config, text: str) -> Explanation:
    language = read_language(text)
    say = predictor.say.in_language(language if language and language in LANGUAGES else TEAM)
    turn = Turn(text=text, direct=True, ask_first=config.desk.ask_before_handover)
    given = ConversationState(
        turn=turn.model_dump(mode="json"),
        reading=None,
        next_focus=None,
        reason=None,
        local_only=True,
    )
    context = TurnContext(CUSTOMER, TICKET, say)
    state = cast(ConversationState, await predictor.graph.ainvoke(given, context=context))
    reading, draft, reason = reading_of(state), draft_of(state), state["reason"]
    # A plugin is not called from here, which the graph takes for an outage.
    needs_a_plugin = (fault := fault_of(state)) and fault.kind == "unavailable"
    if needs_a_plugin or (reason and not is_sent_with_handover(draft, reason)):
        draft = Draft()
    asked = (move.question for move in (reading.moves if reading else ()) if isinstance(move, Ask))
    verdict = await predictor.knowledge.judge(Question(next(asked, text)))
    read = reading.understanding if reading else None
    intent = read.intent if read and read.confidence >= CONFIDENT else None
    parts = [draft.text, handover_notice(reason, draft, TICKET, say) if reason else ""]
    parts += [f"{draft.link.label} ({draft.link.url})"] if draft.link else []
    return Explanation(
        question=text,
        intent=intent,
        confidence=round(read.confidence, 2) if read else 0,
        sent=list(draft.articles),
        reply=say.paragraphs(parts),
        handover=reason,
        why=_why(verdict, draft, intent, reason, say.to_staff),
        needed=round(verdict.needed, 2),
        candidates=[
            Candidate(each.article_id, each.title, each.url, round(chance, 2), each.text)
            for each, chance in verdict.nearest[:CANDIDATES]
        ],
        saved_answers=None,
        notes=[],
    )


def _why(
    verdict: Verdict, draft: Draft, intent: str | None, reason: str | None, say: Wording
) -> str:
    best = verdict.nearest[0] if verdict.nearest else None
    odds = f"{best.chance:.0%}, and {verdict.needed:.0%} is needed" if best else ""
    is_for_articles = draft.unanswered or draft.for_staff or intent in ("question", "out_of_scope")
    if draft.articles and verdict.answer:
        sentences = [f"Sent: its chance of answering is {odds}."]
    elif draft.articles:
        sentences = ["Sent: it answers a part of the message."]
    elif not verdict.answer and (is_for_articles or intent in (None, "complaint")):
        found = f"the best chance of answering is {odds}" if best else "nothing was found"
        sentences = [f"Not sent: {found}."]
    elif is_for_articles and reason:
        sentences = ["Not sent, although an article would answer it."]
    else:
        kind = say.intent(intent or "unclear")
        sentences = [f"Not sent: the message is read as “{kind}”, which no article is sent for."]
    if reason:
        sentences.append(f"Staff get it: {say(f'reason.{reason}')}.")
    elif not draft.articles and intent not in (None, "question", "out_of_scope", "smalltalk"):
        sentences.append("A real customer's reply depends on their records.")
    return " ".join(sentences)


def _in_words(found: Explanation) -> str:
    reply = "\n".join(f"  {line}".rstrip() for line in found.reply.splitlines())
    lines = [
        f"The customer would get:\n\n{reply}"
        if reply
        else "The customer's reply cannot be shown here.",
        "",
        found.why,
    ]
    if found.candidates:
        width = max(len(each.id) for each in found.candidates)
        lines += ["", "Nearest, with each one's chance of answering:"]
        lines += [
            f"  {each.chance:4.0%}  {each.id:{width}}  {each.title}"
            + ("  (sent)" if each.id in found.sent else "")
            for each in found.candidates
        ]
    if found.saved_answers is not None:
        lines += ["", f"The search included {counted(found.saved_answers, 'saved answer')}."]
    return "\n".join([*lines, *(f"\n{note}" for note in found.notes)])
