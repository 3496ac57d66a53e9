"""The files that coding agents load from a repository. The manual's table is made from this one."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from brain.config.policy import BRAIN_FOLDERS
from brain.context.layout import folders_above, is_seal
from brain.core.scopes import globs
from brain.core.scopes.scope import Scope

INSTRUCTIONS, RULES, SKILLS = "instructions", "rules", "skills"
SUBAGENTS, COMMANDS, SETTINGS, INCLUDED = "subagents", "commands", "settings", "included"

# A pattern counts in any folder, unless it starts with a slash. The first kind that fits wins.
LOADED = {
    "Most clients": {
        INSTRUCTIONS: "AGENTS.md AGENTS.local.md",
        SKILLS: "SKILL.md",
        RULES: ".agents/rules/**.md",
        SUBAGENTS: ".agents/{agents,checks}/**.md",
        COMMANDS: ".agents/{commands,workflows}/**.md",
        SETTINGS: ".mcp.json .agents/{hooks,mcp_config}.json .agents/plugins/**.json",
    },
    "Claude Code": {
        INSTRUCTIONS: "CLAUDE.md CLAUDE.local.md",
        RULES: ".claude/{rules,output-styles}/**.md .claude/agent-memory{,-local}/*/MEMORY.md "
        "/REVIEW.md",
        SUBAGENTS: ".claude/{agents,agent-memory,agent-memory-local}/**.md",
        COMMANDS: ".claude/commands/**.md .claude/loop.md",
        SETTINGS: ".claude/{settings,settings.local,launch,scheduled_tasks}.json .claude/hooks/** "
        ".claude/workflows/*.js .claude-plugin/*.json .lsp.json",
    },
    "Codex": {
        INSTRUCTIONS: "AGENTS.override.md",
        SETTINGS: ".codex/{config.toml,hooks.json,rules/*.rules,agents/*.toml} "
        ".codex-plugin/*.json",
    },
    "GitHub Copilot": {
        INSTRUCTIONS: ".github/copilot-instructions.md",
        RULES: ".github/instructions/**.md",
        SUBAGENTS: ".github/{agents,chatmodes}/**.md",
        COMMANDS: ".github/prompts/**.md",
        SETTINGS: ".github/{hooks/**,extensions/**,mcp.json,copilot/*.json} .vscode/mcp.json "
        "/.github/workflows/copilot-setup-steps.{yml,yaml}",
    },
    "Gemini CLI, Antigravity": {
        INSTRUCTIONS: "GEMINI.md",
        RULES: ".gemini/{system,styleguide}.md .agent/rules/**.md",
        SUBAGENTS: ".gemini/agents/**.md",
        COMMANDS: ".gemini/commands/**.toml .agent/workflows/**.md",
        SETTINGS: ".gemini/{settings.json,.env,sandbox.Dockerfile,hooks/**}",
    },
    "OpenCode": {
        INSTRUCTIONS: "/CONTEXT.md",
        SUBAGENTS: ".opencode/{agent,mode}{,s}/**.md",
        COMMANDS: ".opencode/command{,s}/**.md",
        SETTINGS: "opencode.json{,c} .opencode/{plugin,tool}{,s}/*.{js,ts}",
    },
    "Cursor": {
        RULES: ".cursorrules .cursor/rules/**.{md,mdc} .cursor/BUGBOT.md",
        SUBAGENTS: ".cursor/agents/**.md",
        COMMANDS: ".cursor/commands/**.md",
        SETTINGS: ".cursor/{mcp,hooks,cli,environment,worktrees}.json .cursor/hooks/** "
        ".cursor-plugin/*.json",
    },
    "Windsurf, Devin": {
        RULES: ".windsurfrules .{windsurf,devin}/rules/**.md",
        SUBAGENTS: ".devin/agents/**.md",
        COMMANDS: ".{windsurf,devin}/workflows/**.md",
        SETTINGS: ".{windsurf,devin}/*.json",
    },
    "Cline": {
        SETTINGS: ".clinerules/hooks/**",
        COMMANDS: ".clinerules/workflows/**",
        RULES: ".clinerules .clinerules/** .cline/rules/**",
        SUBAGENTS: ".cline/agents/**",
    },
    "Roo Code": {
        RULES: ".roorules* .roo/rules*/**",
        SUBAGENTS: ".roomodes",
        COMMANDS: ".roo/commands/**.md",
        SETTINGS: ".roo/mcp.json",
    },
    "Kilo Code": {
        RULES: ".kilo{,code}/rules*/**",
        SUBAGENTS: ".kilo/agents/**.md .kilocodemodes",
        COMMANDS: ".kilo/commands/**.md .kilocode/workflows/**.md",
        SETTINGS: "kilo.json{,c} .kilo/plugin{,s}/*.{js,ts} .kilocode/mcp.json",
    },
    "Continue": {
        RULES: ".continuerules .continue/rules/**",
        COMMANDS: ".continue/{prompts,checks}/**",
        SETTINGS: ".continue/{mcpServers,agents}/** .continuerc.json",
    },
    "Junie, JetBrains AI Assistant": {
        RULES: ".junie/guidelines{.md,/**.md} .aiassistant/rules/**.md",
        SUBAGENTS: ".junie/agents/**.md",
        COMMANDS: ".junie/commands/**.md",
        SETTINGS: ".{junie,ai}/mcp/mcp.json",
    },
    "Kiro, Amazon Q": {
        INSTRUCTIONS: "AmazonQ.md",
        RULES: ".kiro/steering/**.md .amazonq/rules/**.md",
        SUBAGENTS: ".kiro/agents/**.md",
        COMMANDS: ".{kiro,amazonq}/prompts/**.md",
        SETTINGS: ".kiro/{hooks/**,agents/*.json,settings/mcp.json} .amazonq/**.json",
    },
    "Augment": {
        RULES: ".augment-guidelines .augment/rules/**.md",
        SUBAGENTS: ".augment/agents/**.md",
        COMMANDS: ".augment/commands/**.md",
        SETTINGS: ".augment/settings{,.local}.json",
    },
    "Qwen Code": {
        INSTRUCTIONS: "QWEN.md",
        RULES: ".qwen/rules/**.md",
        SUBAGENTS: ".qwen/agents/**.md",
        COMMANDS: ".qwen/commands/**.{md,toml}",
        SETTINGS: ".qwen/settings.json",
    },
    "Factory": {
        SUBAGENTS: ".factory/droids/**.md",
        COMMANDS: ".factory/commands/**.md",
        SETTINGS: ".factory/*.json",
    },
    "Zed": {RULES: "/.rules", SETTINGS: ".zed/settings.json"},
    "Amp": {INSTRUCTIONS: "AGENT.md", SETTINGS: ".amp/{settings.json,settings.jsonc,plugins/*.ts}"},
    "Aider": {SETTINGS: ".aider.conf.yml"},
    "Goose": {RULES: ".goosehints", SETTINGS: ".goose/recipes/**"},
    "Warp": {INSTRUCTIONS: "WARP.md"},
    "Trae": {RULES: ".trae/rules/**.md", SETTINGS: ".trae/mcp.json"},
    "Crush": {INSTRUCTIONS: "CRUSH.md", SETTINGS: "{,.}crush.json"},
    "OpenHands": {RULES: ".openhands/microagents/**.md", SETTINGS: ".openhands/{*.sh,hooks.json}"},
}

IN_A_PLUGIN = {
    "agents/": SUBAGENTS,
    "commands/": COMMANDS,
    "output-styles/": RULES,
    "hooks/": SETTINGS,
}
_MAKES_A_PLUGIN = ".claude-plugin/plugin.json"
_DATA = (".json", ".jsonc", ".toml", ".yml", ".yaml")
_LITTER = (".ds_store", ".gitkeep", ".gitignore", ".pyc", "thumbs.db")


def kind_of(
    path: str, exists: Callable[[str], bool] = lambda path: False, include: Sequence[str] = ()
) -> str:
    """Empty for a file that no agent loads by itself. `include` is the policy's."""
    if kind := _by_name(path) or _in_a_plugin(path, exists):
        return kind
    if _is_a_seal(path) or not any(Scope.parse(glob).covers(path) for glob in include):
        return ""
    return SETTINGS if is_configuration(path) else INCLUDED


def is_configuration(path: str) -> bool:
    """It may hold a secret or run a program, and is no text for an agent to read."""
    kind = _by_name(path)
    return kind == SETTINGS or may_hold_secrets(path) or (path.lower().endswith(_DATA) and not kind)


def may_hold_secrets(path: str, *, is_entry: bool = False) -> bool:
    """Its text is never shown. Settings have a place for tokens, and a hook's script has none."""
    name = path.rpartition("/")[2].lower()
    is_environment = name.endswith((".env", ".envrc", ".netrc", ".pgpass")) or name.startswith(
        ".env."
    )
    if is_environment or not name.endswith(_DATA):
        return is_environment
    return (_by_name(path) or (SETTINGS if is_entry else "")) == SETTINGS


def is_folder_of_instructions(path: str) -> bool:
    """Whether a client looks there for instructions or rules, as it does in `.claude/rules`."""
    lowered = path.lower()
    return "/." in f"/{lowered}" and any(
        globs.matches(f"**/{folder}", lowered) for folder in folders_of_instructions()
    )


@cache
def folders_of_instructions() -> set[str]:
    """As globs, in lower case."""
    loaded = [glob.lower() for glob, kind in _patterns() if kind in (INSTRUCTIONS, RULES)]
    at_any_depth = {glob.partition("**")[0] + "**" for glob in loaded if "**" in glob}
    return {folder for glob in loaded for folder in folders_above(glob) if folder} | at_any_depth


def is_skill(path: str) -> bool:
    return path.rpartition("/")[2].lower() == "skill.md"


def root_instructions() -> list[str]:
    """What clients load as they start."""
    return [glob.lstrip("/") for glob, kind in _patterns() if kind == INSTRUCTIONS]


@cache
def telltales() -> set[str]:
    """Outside plugins, each path of a kind has one of these in it, in some letter case."""
    written = (text for of_client in LOADED.values() for text in of_client.values())
    # Much else lives in .github/ and .vscode/, so those do not tell.
    starts = re.findall(r"(?<!\S)/?(\.(?:github|vscode)/\S+|[^\s/]+/?)", " ".join(written).lower())
    return {each.partition("*")[0] for start in {*starts} for each in _expanded(start)}


def _is_a_seal(path: str) -> bool:
    return any(is_seal(path, folder) for folder in BRAIN_FOLDERS)


def _by_name(path: str) -> str:
    lowered = path.lower()
    if is_skill(path):
        return SKILLS
    may_fit = "/." in f"/{lowered}" or lowered.endswith((".md", ".json", ".jsonc"))
    if not (may_fit and any(t in lowered for t in telltales())) or lowered.endswith(_LITTER):
        return ""
    for glob, kind in _patterns():
        if glob.lstrip("/").partition("*")[0].lower() not in lowered:
            continue
        # Below the root, the capitals count: `docs/claude.md` is only a page.
        is_exact = kind == INSTRUCTIONS and "/" in path and not glob.startswith(".")
        anywhere = glob[1:] if glob.startswith("/") else f"**/{glob}"
        if globs.matches(anywhere, path) if is_exact else globs.matches(anywhere.lower(), lowered):
            return kind
    return ""


def _in_a_plugin(path: str, exists: Callable[[str], bool]) -> str:
    for folder, kind in IN_A_PLUGIN.items():
        root, found, below = f"/{path}".partition(f"/{folder}")
        fits = below == "hooks.json" if kind == SETTINGS else below.lower().endswith(".md")
        if found and fits and exists(f"{root}/{_MAKES_A_PLUGIN}"[1:]):
            return kind
    return ""


@cache
def _patterns() -> list[tuple[str, str]]:
    written = ((text, kind) for of_client in LOADED.values() for kind, text in of_client.items())
    return [(glob, kind) for text, kind in written for w in text.split() for glob in _expanded(w)]


def _expanded(pattern: str) -> Iterator[str]:
    before, brace, rest = pattern.partition("{")
    choices, _, after = rest.partition("}")
    if not brace:
        yield pattern
        return
    for choice in choices.split(","):
        yield from _expanded(before + choice + after)
