"""Puts an application's tools behind `mama gateway`. The gateway decides, and this package only asks it."""

from ._decorator import guarded
from ._episode import Call, Episode, Review, current_episode
from ._errors import GateError, Refused, ToolFailed
from ._gate import Gate

__all__ = ["Call", "Episode", "Gate", "GateError", "Refused", "Review", "ToolFailed", "current_episode", "guarded"]
