"""Reports, exports and erasure treat what has been packed as they do anything else."""

from baton import keys
from tests.bot.admin.reports.acts import paid_automatically, skip
from tests.bot.admin.reports.test_forget import OF_ANA, traces
from tests.support.office import ANA, BEN
from tests.support.waiting import eventually
from tools.packing import is_packed


async def test_packing_changes_no_output_and_hides_nothing_from_erasure(world, baton):
    day = world.clock.now().date()
    anas, bens = await paid_automatically(world, "$20"), world.chat(BEN)
    await bens.say("Where is order 2001? Ana Silva got hers")
    for chat in (anas, bens):
        await chat.say("Thanks, that's all!")

    async def printed(*command):
        return (await baton(*command)).stdout

    async def report():
        return await printed("report", "--json", "--since", str(day), "--until", str(day))

    async def figures_are_packed():
        return is_packed(await world.redis.lindex(keys.figures(day), -1))

    before = await report(), await printed("export", "audit", "--transcripts")
    await skip(world, days=1)
    await eventually(figures_are_packed)
    assert is_packed(await world.redis.get(keys.ticket("T-1002")))
    assert await world.redis.ttl(keys.figures(day)) > 0
    assert (await report(), await printed("export", "audit", "--transcripts")) == before
    assert (await traces(world.redis, *OF_ANA)).keys() == {*OF_ANA}

    await baton("forget", ANA, "--yes")

    assert await traces(world.redis, *OF_ANA) == {}
    assert await report() == before[0]
