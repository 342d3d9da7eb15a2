"""Compresses a resolved ticket, which is kept for months and seldom opened."""

from graph.action.graph import ActionGraph
from graph.action.state import ActionContext
from graph.conversation.graph import ConversationGraph
from handover.context.ticket_context import TicketContext
from handover.storage.store import TicketStore


async def pack_ticket(
    ctx: TicketContext, store: TicketStore, conversation: ConversationGraph, actions: ActionGraph
) -> None:
    """Each part is read alike whether it is packed or not, so a crash may come between them."""
    await conversation.pack(ctx.fence)
    for action_id in ctx.ticket.proposals:
        await actions.pack(action_id, ActionContext(ctx.fence, ctx.trace, ctx.say))
    ctx.changes.writes += await store.packing_timeline(ctx.ticket.id)
    ctx.changes.packed = True
