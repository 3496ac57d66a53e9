"""What must agree across modules that may not import each other."""

import graphlib
import re

import grimp

from brain.cli import index
from brain.commands.registry import COMMANDS, all_tools
from brain.commands.support.access import LEADERS
from brain.decisions.model import ANSWERED, EXPIRED, WITHDRAWN
from brain.guardian import tool_names
from brain.guardian.catalogues import LEDGER_EVENTS, registry
from tests.world import PROJECT


def test_there_is_no_import_circle():
    graph = grimp.build_graph("brain", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports)


def test_packs_know_every_tool():
    assert [tool.name for tool in all_tools()] == list(tool_names.TOOLS)
    assert [t.name for t in all_tools() if t.access == LEADERS] == list(tool_names.LEADER_TOOLS)


def test_the_command_line_offers_every_declared_command():
    all_tools()
    assert {command.words for command in index.all_commands()} == set(COMMANDS)


def test_the_events_that_are_logged_are_those_of_the_catalogues():
    source = "".join(file.read_text() for file in (PROJECT / "brain").rglob("*.py"))
    logged = {
        *re.findall(r'(?:\.log|\bEvent)\(\s*"(\w+\.\w+)"', source),
        *(f"claim.{kind}" for kind in re.findall(r'\.log_claims\(\s*"(\w+)"', source)),
        *(f"decision.{state}" for state in (ANSWERED, EXPIRED, WITHDRAWN)),
    }
    assert logged == LEDGER_EVENTS <= registry().types.keys()
