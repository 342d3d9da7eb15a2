"""The demo's workspace has the people and channels that baton.toml names."""

import tomllib
from datetime import date
from importlib.resources import files

from bot.config.baton_toml import Config
from bot.demo.company import Company
from bot.demo.desks import shop
from bot.demo.desks.internal.directory import TimeOff


def company(toml: str) -> Company:
    return Company(Config.model_validate(tomllib.loads(toml)), shop.DESK)


def test_the_sample_team_is_played_by_the_cast() -> None:
    scene = company(files("bot.demo").joinpath("team.toml").read_text()).scene()

    assert [scene.notes[user] for user in scene.staff] == [
        "On the support team.",
        "Approves over 75 USD (Finance). A senior approver.",
        "A senior approver. Hears of missed deadlines.",
    ]


def test_a_teams_own_approvers_and_channels_get_stand_ins() -> None:
    own = company("""
        approvals.seniors = ["Mary.Major@corp.example", "U024BE7LH", "U0SAM"]
        deadlines.escalate_to = ["mary.major@corp.example", "slack:U024BE7LH"]
        routes = [
            { channel = "C01", category = "billing", priority = "urgent" },
            { channel = "C0STAFF", category = "account" },
            { channel = "C02" },
        ]
    """)

    scene, names = own.scene(), {member.id: member.name for member in own.members}
    assert [names[user] for user in scene.staff[3:]] == ["Mary Major", "U024BE7LH"]
    assert scene.routed_channels == ["C01", "C02"]
    assert {c.name: c.members for c in own.channels() if c.private} == {
        key: set(scene.staff) for key in ["support-team", "urgent-billing", "c02"]
    }


def test_the_visitor_can_play_the_managers_of_the_demos_customers() -> None:
    own = company("""
        [approvals.managers]
        "ana@example.com" = "dana@corp.example"
        "ben@example.com" = "dana@corp.example"
        "someone.else@corp.example" = "omar@corp.example"
    """)

    scene, names = own.scene(), {member.id: member.name for member in own.members}
    assert [names[user] for user in scene.approvers] == ["Dana"]
    assert set(scene.approvers).isdisjoint(scene.staff)


async def test_time_off_that_ends_before_it_begins_is_not_put_to_a_manager() -> None:
    for last, decision in ((3, "deny"), (4, "needs_approval")):
        asked = TimeOff(first_day=date(2027, 5, 4), last_day=date(2027, 5, last))
        assert (await asked.policy(None)).decision == decision
