"""`brain completion`"""

from dataclasses import dataclass
from typing import Annotated

from brain.commands.arguments import Argument
from brain.commands.registry import Input, command
from brain.commands.support.report import Report, Verbatim


@dataclass
class Completion(Input):
    shell: Annotated[str, Argument(choices=("bash", "zsh", "fish"))]


@command("completion")
def completion(given: Completion) -> Report:
    """Print a shell's completion script."""
    import argcomplete

    script = argcomplete.shellcode(["brain"], shell=given.shell)
    return Report({"script": script}, [Verbatim(script)])
