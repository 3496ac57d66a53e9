"""Where each command is declared, and its place in `brain --help`. A run imports only its own."""

import importlib

from brain.commands.registry import COMMANDS, Command

HEADINGS = {
    "start here": {
        "demo": "commands.setup",
        "init": "commands.setup",
        "claim": "commands.claims",
        "status": "commands.ledger",
        "release": "commands.claims",
        "land": "commands.landing",
        "catch-up": "commands.landing",
    },
    "a backlog": {
        "task": "commands.backlog",
        "run": "running.commands",
        "resume": "running.commands",
    },
    "sessions and claims": {
        "who": "commands.ledger",
        "start": "commands.sessions",
        "end": "commands.sessions",
        "renew": "commands.claims",
        "handoff": "commands.sessions",
        "signal": "commands.signals",
        "inbox": "commands.signals",
        "log": "commands.ledger",
        "sync": "commands.ledger",
    },
    "a human's decisions": {
        "ask": "commands.decisions",
        "show": "commands.answers",
        "answer": "commands.answers",
        "approve": "commands.answers",
        "supervise": "commands.supervisor",
        "notify": "commands.supervisor",
    },
    "trusted context": {
        "audit": "commands.context",
        "revalidate": "commands.revalidate",
        "scan": "commands.context",
        "distribute": "commands.context",
    },
    "missions and pull requests": {
        "check": "commands.check",
        "guardian": "commands.guardian commands.mission_guardian",
        "mission": "commands.mission commands.mission_control commands.task",
        "lab": "commands.lab commands.guardian",
    },
    "agents and people": {
        "agent": "agents.commands",
        "mcp": "agents.commands",
        "call": "commands.call",
        "ui": "web.command",
    },
    "setup": {
        "install": "commands.setup",
        "uninstall": "commands.setup",
        "doctor": "commands.setup",
        "import": "commands.importing",
        "completion": "cli.completion",
    },
}
GROUPS = {
    "task": "add, list, take and end tasks",
    "guardian": "write, validate and compare the guardian pack",
    "mission": "take a mission through its pack's gates",
    "lab": "try the work tree's pack on events and scenarios",
    "agent": "have coding agents claim and check without being told",
}
MODULES = {word: modules for listed in HEADINGS.values() for word, modules in listed.items()}


def commands_under(word: str) -> list[Command]:
    """The command of that name, or those of the group."""
    modules = [importlib.import_module(f"brain.{name}") for name in MODULES[word].split()]
    found = [command for command in COMMANDS.values() if command.words[0] == word]
    return [command for module in modules for command in found if command.module == module.__name__]


def all_commands() -> list[Command]:
    return [command for word in MODULES for command in commands_under(word)]
