"""Writing a starter pack, and documents from their templates. Nothing is overwritten."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from brain.core import files
from brain.core.errors import BadInput, Refused
from brain.core.text import did_you_mean
from brain.git.repository import Repository
from brain.guardian.documents import template_of
from brain.guardian.evaluator import with_alternatives
from brain.guardian.layout import mission_folder
from brain.guardian.pack.model import fill
from brain.guardian.packs import ValidPack

STARTERS = ("light", "standard")


def starter_files(name: str) -> dict[str, bytes]:
    folder = Path(__file__).parent / "starters" / name
    found = sorted(filter(Path.is_file, folder.rglob("*")))
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in found}


def first_documents(valid_pack: ValidPack, mission: str) -> dict[str, bytes]:
    """Those that the first step needs. Git keeps no empty folder, so there is always one."""
    pack = valid_pack.pack
    gates = [
        name for step in pack.transitions if step.source == pack.initial for name in step.gates
    ]
    kinds = [pack.gates[name].document for name in with_alternatives(pack, gates)]
    made: dict[str, bytes] = {}
    for kind in list(filter(None, kinds)) or list(pack.documents)[:1]:
        made = document(valid_pack, mission, kind, mission, "") | made
    readme = mission_folder(valid_pack.brain_folder, mission) + "README.md"
    return made or {readme: f"# {mission}\n".encode()}


def document(
    valid_pack: ValidPack, mission: str, kind: str, name: str, digest: str, stem: str = ""
) -> dict[str, bytes]:
    kinds = valid_pack.pack.documents
    if kind not in kinds:
        hint = f"{did_you_mean(kind, kinds)}The pack's documents are: {', '.join(kinds)}."
        raise BadInput("unknown-document", f"the pack has no document {kind}", hint)
    pattern = kinds[kind].path.replace("**/", "")
    pattern = f"{pattern.rstrip('/')}/*.md" if pattern.endswith("/") or pattern == "." else pattern
    path = re.sub(r"\*+", lambda _: stem or name, pattern).replace("?", "1").removeprefix("./")
    values = {"mission": mission, "name": name, "digest": digest or "TODO"}
    text = fill(template_of(kinds[kind], valid_pack.texts), values)
    return {mission_folder(valid_pack.brain_folder, mission) + path: text.encode()}


def write_new(
    repo: Repository, wanted: Mapping[str, bytes], if_taken: str = "Edit it instead."
) -> list[str]:
    root = repo.root
    for path in wanted:
        repo.refuse_if_left_out(path)
        file = os.path.join(os.path.realpath(root), path)
        if os.path.lexists(file):
            raise Refused("already-exists", "this file exists", if_taken, path=path)
        if os.path.realpath(file) != os.path.normpath(file):
            message = "a folder on the way is a link, so nothing is written there"
            raise BadInput("path-escapes", message, "Replace the link with a folder.", path=path)
    for path, data in wanted.items():
        files.write_atomically(os.path.join(root, path), data)
    return list(wanted)
