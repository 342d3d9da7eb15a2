# Example Prometheus rules. They expect every Baton process to be scraped as job "baton".
# Each process serves the whole deployment's figures, so they are joined with max, never sum.
groups:
  - name: baton
    rules:
      - alert: BatonNotScraped
        expr: up{job="baton"} == 0 or absent(up{job="baton"})
        for: 2m
        labels: {severity: page}
        annotations:
          summary: A Baton process does not answer.
          runbook: docs/guides/runbook.md#nobody-gets-an-answer

      - alert: BatonCannotTakeWork
        expr: baton_healthy == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: "{{ $labels.instance }} cannot take work. Its /healthz says why."
          runbook: docs/guides/runbook.md#redis-is-down-or-full

      - alert: BatonHasNoWorker
        expr: max by (job) (baton_workers) == 0
        for: 1m
        labels: {severity: page}
        annotations:
          summary: Messages are stored, but no worker answers them.
          runbook: docs/guides/runbook.md#nobody-gets-an-answer

      - alert: BatonBacklog
        expr: max by (job, queue) (baton_queue_age_seconds) > 120
        for: 2m
        labels: {severity: page}
        annotations:
          summary: "A conversation's {{ $labels.queue }} has waited {{ $value | humanizeDuration }}."
          runbook: docs/guides/runbook.md#nobody-gets-an-answer

      - alert: BatonPlatformRefuses
        expr: max by (job) (baton_problems) > 0
        labels: {severity: ticket}
        annotations:
          summary: Slack or Teams refuses something. /healthz names it.
          runbook: docs/guides/runbook.md#nobody-gets-an-answer

      - alert: BatonBreakerOpen
        expr: max by (job, dependency) (baton_breaker_open) == 1
        for: 5m
        labels: {severity: ticket}
        annotations:
          summary: "{{ $labels.dependency }} keeps failing. Run `baton doctor`."
          runbook: docs/guides/runbook.md#the-shop-or-the-model-is-down

      - alert: BatonOutcomeUnknown
        expr: max by (job) (baton_unknown_outcome_age_seconds) > 900
        labels: {severity: page}
        annotations:
          summary: A write may or may not have happened. Run `baton stuck`.
          runbook: docs/guides/runbook.md#an-outcome-is-unknown

      - alert: BatonEventsSetAside
        expr: >-
          max by (job) (baton_set_aside_tickets) > 0
          or max by (job) (increase(baton_set_aside_events_total[30m])) > 0
        labels: {severity: ticket}
        annotations:
          summary: Events keep failing. Run `baton stuck`.
          runbook: docs/guides/runbook.md#events-are-set-aside

      - alert: BatonApprovalWaits
        expr: max by (job) (baton_waiting_approval_age_seconds) > 3 * 86400
        labels: {severity: ticket}
        annotations:
          summary: "An approval has waited {{ $value | humanizeDuration }} for staff."

      - alert: BatonTurnsAreSlow
        expr: histogram_quantile(0.95, max by (job, le) (rate(baton_turn_seconds_bucket[10m]))) > 10
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: One turn in twenty takes over 10 s. baton_node_seconds says where.
          runbook: docs/guides/runbook.md#the-shop-or-the-model-is-down
