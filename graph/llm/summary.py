"""The handover summary. The snapshot beside it is never a model's."""

from collections.abc import Sequence
from dataclasses import dataclass

from graph.conversation.claims import unbacked_claims
from graph.conversation.values import Draft, Said
from graph.llm import prompts
from graph.llm.model import Meter, Model, as_script

LONGEST_SUMMARY = 600
CHARACTERS_READ = 12_000


@dataclass(frozen=True)
class Summariser:
    model: Model

    async def summarise(self, lines: Sequence[Said], ticket_id: str, meter: Meter) -> str | None:
        """None where the model fails, or writes a number or link that the transcript lacks."""
        script = as_script(lines)[-CHARACTERS_READ:]
        summary = await self.model.write(prompts.SUMMARISE, script, meter)
        if summary is None or len(summary) > LONGEST_SUMMARY:
            return None
        unbacked = unbacked_claims(Draft(text=summary, evidence=(script,)), ticket_id)
        return None if unbacked else " ".join(summary.split())
