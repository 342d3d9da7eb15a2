"""The commands that work on what is stored, with no need of Slack."""
