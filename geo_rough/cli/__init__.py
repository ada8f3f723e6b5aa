"""The geo-rough command."""

from .commands import main

__all__ = ["main"]
