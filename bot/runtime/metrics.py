"""What /metrics shows. Counters are this process's own; gauges are read from Redis."""

from prometheus_client import Counter, Gauge, Histogram

EVENT_SECONDS = Histogram("baton_event_seconds", "Time that the desk takes over one event")
SET_ASIDE = Counter("baton_events_set_aside", "Events handed to staff because they kept failing")
WITH_WORK = Gauge("baton_conversations_with_work", "Conversations with something to handle or send")
PROBLEMS = Gauge("baton_problems", "Faults that need an operator; /healthz names them")
