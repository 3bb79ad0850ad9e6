"""Sending one briefing to one address."""

from storyfold.report.briefing.contents import Briefing


def send(address: str, briefing: Briefing) -> None:
    raise NotImplementedError
