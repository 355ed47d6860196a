"""The local page for solving ciphers. It needs the extra ``web``."""

from mixwell.web.guard import Limits
from mixwell.web.server import Server

__all__ = ["Limits", "Server"]
