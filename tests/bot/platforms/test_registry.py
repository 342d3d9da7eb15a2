"""A channel's id belongs to one platform, or the start names it and says where to find the id."""

import subprocess
import sys

import pytest

from baton.errors import SetupError
from bot.app.validation import check_settings
from bot.config.settings import Settings

SLACK = {"slack_bot_token": "xoxb-1", "slack_app_token": "xapp-1", "baton_staff_channel": "C1"}
TEAMS = {"teams_client_id": "a", "teams_client_secret": "b", "teams_tenant_ids": "c"}
API = {"baton_api_token": "c" * 32, "baton_api_staff_token": "s" * 32}


def check(channel, **given):
    check_settings(Settings(_env_file=None, baton_support_channels=channel, **given), "run")


@pytest.mark.parametrize(
    ("channel", "given", "fault"),
    [
        ("support", SLACK | TEAMS, '"support" is no id.*C0123ABCDE.*19:abc@thread.tacv2'),
        ("support", SLACK, '"support" is no id.*C0123ABCDE'),
        ("19:a@thread.tacv2", SLACK, "is Teams's, and TEAMS_CLIENT_ID is not set"),
        ("C2", API, "Set up Slack or Teams, or remove the channel"),
        ("C2", TEAMS | {"baton_staff_channel": "19:a"}, "is Slack's, and SLACK_BOT_TOKEN is not"),
    ],
)
def test_an_id_of_no_platform_in_use_stops_the_start(channel, given, fault):
    with pytest.raises(SetupError, match=fault):
        check(channel, **given)


def test_microsofts_test_tool_may_use_its_own_ids():
    check("team-id", **SLACK, **TEAMS, teams_openid_url="http://127.0.0.1:1/openidconfiguration")


def test_the_registry_loads_no_platforms_sdk():
    program = "import sys, bot.platforms.registry; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"microsoft_teams", "jwt", "slack_bolt"} & set(loaded) == set()
