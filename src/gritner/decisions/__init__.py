"""What a person decided in `review`: the file that keeps it, and the step that applies it to documents."""

from gritner.decisions.applying import Decisions

__all__ = ["Decisions"]
