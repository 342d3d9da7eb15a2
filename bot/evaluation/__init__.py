"""`baton eval`: scores understanding and answers on a file of cases."""

from bot.evaluation.run import evaluate

__all__ = ["evaluate"]
