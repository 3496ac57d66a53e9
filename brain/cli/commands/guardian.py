"""guardian init, guardian validate, lab inspect, lab scenarios"""

import os
from argparse import Namespace

from brain.claims.workspace import Workspace
from brain.cli.commands.sources import read_source, workspace_if_any
from brain.cli.commands.tools import parse_json
from brain.core.errors import BadInput, Refused
from brain.core.policy import PACK_FOLDER
from brain.guardian import scaffolding
from brain.guardian.packs import pack_in_work_tree
from brain.guardian.scenarios import Scenario, parse_scenario
from brain.tools import inputs, lab
from brain.tools.mission_guardian import Validate, check_pack_at
from brain.tools.registry import find_tool
from brain.tools.report import Report
from brain.tools.vocabulary import vocabulary


def init(args: Namespace) -> Report:
    workspace = Workspace.open()
    name = inputs.choice(args.name.lower(), scaffolding.STARTERS, "starter pack")
    if present := pack_in_work_tree(workspace, vocabulary()).loaded:
        hint = "Edit it, or delete its folder first."
        raise Refused("already-exists", "there is a pack already", hint, path=present.path)
    folder = workspace.entries_folder + PACK_FOLDER
    wanted = {folder + path: data for path, data in scaffolding.starter_files(name).items()}
    written = scaffolding.write_new(workspace.repo, wanted)
    body = [
        f"Wrote the {name} pack to {folder}",
        "Check its `governs`, then commit and push it. `brain mission new` starts a mission.",
    ]
    return Report({"pack": name, "written": written}, body)


def validate(args: Namespace) -> Report:
    if args.folder is None:
        return find_tool("mission_guardian.check_pack").run(Validate(args.strict))
    return check_pack_at(args.folder, workspace_if_any(), strict=args.strict)


def inspect(args: Namespace) -> Report:
    text = read_source(args.event) if _is_source(args.event) else args.event
    return find_tool("lab.inspect").call({"event": parse_json(text, "the event")})


def scenarios(args: Namespace) -> Report:
    action, words = args.action, args.words
    if action == "run" and len(words) == 1:
        return find_tool("lab.dry_run").run(lab.DryRun(_scenario(words[0])))
    if action == "save" and len(words) in (1, 2):
        return find_tool("lab.save").run(lab.Save(_scenario(words[-1]), name=words[0]))
    if words or action == "save":
        hint = "Use `run SCENARIO`, `save NAME [SCENARIO]` or `replay`."
        raise BadInput("usage", f"these are not the arguments of {action}", hint)
    return find_tool("lab.replay").run(inputs.Nothing())


def _scenario(typed: str) -> Scenario | str:
    if typed.lstrip().startswith("{"):
        return parse_scenario(typed.encode(errors="replace"), "the scenario")
    return parse_scenario(read_source(typed), typed) if _is_source(typed) else typed


def _is_source(typed: str) -> bool:
    return typed == "-" or os.path.isfile(typed)
