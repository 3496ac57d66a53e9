"""`brain ui`"""

import importlib.util
from dataclasses import dataclass
from typing import Annotated

from brain.commands.arguments import Option
from brain.commands.registry import Input, command
from brain.commands.support import output
from brain.commands.support.report import Report
from brain.commands.support.sources import missing_extra


@dataclass
class Ui(Input):
    port: Annotated[int, Option("default: any that is free", "N", numbers=range(65536))] = 0
    allow_answers: Annotated[bool, Option("let the page answer questions, as you")] = False
    json: bool = False


@command("ui")
def ui(given: Ui) -> None:
    """Watch the team and its missions on a local page."""
    if importlib.util.find_spec("flask") is None:
        raise missing_extra("ui")

    from brain.web.server import serve

    def announce(url: str) -> None:
        report = Report({"url": url}, [f"Open {url}", "Ctrl-C stops it."])
        if given.json:
            output.print_json(report, indent=None)
        else:
            output.print_text(report)

    serve(given.port, announce, allows_answers=given.allow_answers)
