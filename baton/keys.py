"""Every Redis key that Baton writes. docs/reference/storage.md gives the bound on each."""

from datetime import date

PREFIX = "baton"

FORMAT = f"{PREFIX}:format"
SAVER = f"{PREFIX}:saver"
DOCKET = f"{PREFIX}:docket"  # the prefix of the keys that Docket names
OLD_WAKE_UPS = f"{PREFIX}:wake-ups"  # only ever deleted: `WORK` has all that it held
OLD_WORKERS = f"{PREFIX}:workers"  # only ever read: format 1's heartbeats, which lapse in 10 s
WORK = f"{PREFIX}:work"
TIMERS = f"{PREFIX}:timers"
INBOXES = f"{PREFIX}:inboxes"
OUTBOXES = f"{PREFIX}:outboxes"
APPROVALS = f"{PREFIX}:approvals"
UNKNOWN_OUTCOMES = f"{PREFIX}:unknown-outcomes"
HELD_UP = f"{PREFIX}:held-up"
SET_ASIDE = f"{PREFIX}:set-aside"
UNREADABLE = f"{PREFIX}:unreadable"
UNREADABLE_NOTES = f"{PREFIX}:unreadable-notes"
METRICS = f"{PREFIX}:metrics"
PROBE = f"{PREFIX}:probe"  # never stored
PROBLEMS = f"{PREFIX}:problems"
TICKET_COUNTER = f"{PREFIX}:ticket-counter"
TICKET_NUMBERING = f"{PREFIX}:ticket-numbering"
LEDGER_VERSION = f"{PREFIX}:ledger-version"
AUTOMATIC_TODAY = f"{PREFIX}:automatic-today"
PAUSED = f"{PREFIX}:paused"
TICKETS = f"{PREFIX}:tickets"
QUEUE = f"{PREFIX}:queue"
HELD = f"{PREFIX}:held"
OVERDUE = f"{PREFIX}:overdue"
CONFIDENTIAL = f"{PREFIX}:confidential"
AWAY = f"{PREFIX}:away"
ROTATION = f"{PREFIX}:rotation"
LINKS = f"{PREFIX}:links"
FORGETTING = f"{PREFIX}:forgetting"
WEEKLY_POST = f"{PREFIX}:weekly-post"
GAP = f"{PREFIX}:gap"
GAP_WAITING = f"{PREFIX}:gap:waiting"
GAP_READ = f"{PREFIX}:gap:read"
GAP_READER = f"{PREFIX}:gap:reader"
SLACK_CHANNELS = f"{PREFIX}:slack:channels"
SLACK_LISTED = f"{PREFIX}:slack:listed"
TEAMS_SERVED = f"{PREFIX}:teams:served"
TEAMS_LISTENED = f"{PREFIX}:teams:listened"
DEMO_CLOCK = f"{PREFIX}:demo-clock"
ISSUES = f"{PREFIX}:issues"
ISSUES_POLLED = f"{ISSUES}:polled"
WEBHOOKS_DUE = f"{PREFIX}:webhooks-due"
WEBHOOKS_SINCE = f"{PREFIX}:webhooks-since"
WEBHOOKS_LOST = f"{PREFIX}:webhooks-lost"
WEBHOOK_FAULT = f"{PREFIX}:webhook-fault"
MCP_SCHEMAS = f"{PREFIX}:mcp-schemas"
SAMPLE_TRACKER = f"{PREFIX}:sample-tracker"
SAMPLE_SHOP = f"{PREFIX}:sample-shop"
SAMPLE_SYSTEM = f"{PREFIX}:sample-system"
SAMPLE_SYSTEM_BROKEN = f"{SAMPLE_SYSTEM}:broken"
KNOWLEDGE_VECTORS = f"{PREFIX}:knowledge:vectors"
SAVED_ANSWERS = f"{PREFIX}:saved-answers"
SAVED_ORIGINS = f"{PREFIX}:saved-answers:origins"
SAVED_STAMP = f"{PREFIX}:saved-answers:stamp"
SEARCH_CHECKPOINTS = f"{PREFIX}:search-checkpoint"
SEARCH_WRITES = f"{PREFIX}:search-write"


def conversation(conversation_id: str) -> str:
    return f"{PREFIX}:conversation:{conversation_id}"


def inbox(conversation_id: str) -> str:
    return f"{PREFIX}:inbox:{conversation_id}"


def early_replies(conversation_id: str) -> str:
    return f"{PREFIX}:early:{conversation_id}"


def outbox(conversation_id: str) -> str:
    return f"{PREFIX}:outbox:{conversation_id}"


def alias(name: str) -> str:
    return f"{PREFIX}:alias:{name}"


def deletion(message_id: str) -> str:
    return alias(f"message:{message_id}:deleted")


def run(name: str) -> str:
    return f"{PREFIX}:run:{name}"


def seen(event_id: str) -> str:
    return f"{PREFIX}:seen:{event_id}"


def rate(person_id: str) -> str:
    return f"{PREFIX}:rate:{person_id}"


def channel_hold(channel: str) -> str:
    return f"{PREFIX}:hold:{channel}"


def pace(channel: str) -> str:
    return f"{PREFIX}:pace:{channel}"


def pace_queue(channel: str) -> str:
    return f"{PREFIX}:pace-queue:{channel}"


def ticket(ticket_id: str) -> str:
    return f"{PREFIX}:ticket:{ticket_id}"


def timeline(ticket_id: str) -> str:
    return f"{PREFIX}:timeline:{ticket_id}"


def money_audit(ticket_id: str) -> str:
    return f"{PREFIX}:money-audit:{ticket_id}"


def tickets_of(person_id: str) -> str:
    return f"{PREFIX}:tickets-of:{person_id}"


def with_status(status: str) -> str:
    return f"{PREFIX}:status:{status}"


def feed(conversation_id: str) -> str:
    return f"{PREFIX}:feed:{conversation_id}"


def api_request(digest: str) -> str:
    return f"{PREFIX}:api-request:{digest}"


def teams_chat(chat: str) -> str:
    return f"{PREFIX}:teams:chat:{chat}"


def teams_channel(channel: str) -> str:
    return f"{PREFIX}:teams:channel:{channel}"


def teams_account(person_id: str) -> str:
    return f"{PREFIX}:teams:account:{person_id}"


def teams_file(file_id: str) -> str:
    return f"{PREFIX}:teams:file:{file_id}"


def teams_voices(thread: str) -> str:
    return f"{PREFIX}:teams:voices:{thread}"


def held_by(person_id: str) -> str:
    return f"{PREFIX}:held-by:{person_id}"


def figures(day: date) -> str:
    return f"{PREFIX}:figures:{day.isoformat()}"


def ledger(target: str) -> str:
    return f"{PREFIX}:ledger:{target}"


def automatic(kind: str, customer: str) -> str:
    return f"{PREFIX}:automatic:{kind}:{customer}"


def knowledge_batch(number: int) -> str:
    return f"{PREFIX}:knowledge:batch:{number}"


def knowledge_source(digest: str) -> str:
    return f"{PREFIX}:knowledge:source:{digest}"


def breaker(dependency: str) -> str:
    return f"{PREFIX}:breaker:{dependency}"


def checkpoints(thread_id: str) -> str:
    return f"{PREFIX}:checkpoints:{thread_id}"


def asked_of(person_id: str) -> str:
    return f"{PREFIX}:asked-of:{person_id}"


def webhooks(ticket_id: str) -> str:
    return f"{PREFIX}:webhooks:{ticket_id}"
