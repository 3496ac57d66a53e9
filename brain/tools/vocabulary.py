"""What a pack may name: tools and events. Every commit imports this file, and few call it."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from brain.guardian.pack.loading import Vocabulary


def vocabulary() -> "Vocabulary":
    from brain.guardian import events
    from brain.guardian.pack.loading import Vocabulary
    from brain.tools.registry import LEADERS, all_tools

    tools = all_tools()
    leaders = [tool.name for tool in tools if tool.access == LEADERS]
    return Vocabulary([tool.name for tool in tools], leaders, events.registry().types)
