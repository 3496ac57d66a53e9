"""The layers of text that are due to a role, from the copy of the pack that governs."""

import posixpath

from brain.context.hidden import find_hidden_text
from brain.context.library import Library
from brain.context.seals import fingerprint
from brain.core.findings import WARNING, Finding
from brain.core.policy import PACK_FOLDER
from brain.guardian.situation import Situation


def due_layers(situation: Situation, mode: str, role: str) -> tuple[dict[str, str], list[Finding]]:
    """By file, and a warning for each that was withheld or that differs in the checkout."""
    rulebook = situation.rulebook
    library = Library(rulebook.files, rulebook.brain_folder, situation.signers)
    due, findings = {}, []
    for layer in rulebook.pack.layers:
        if mode not in (layer.modes or [mode]) or role not in (layer.roles or [role]):
            continue
        path = posixpath.normpath(rulebook.brain_folder + PACK_FOLDER + layer.file)
        if problem := _problem(library, path, rulebook.texts[layer.file]):
            hint = "A human reviews it, mends it or runs `brain revalidate` on it, and lands that."
            findings.append(Finding("layer-withheld", WARNING, f"left out: {problem}", hint, path))
            continue
        due[layer.file] = rulebook.texts[layer.file]
        copies = {
            fingerprint("", files.read(path)) for files in (rulebook.files, situation.line.files)
        }
        if len(copies) > 1:
            message = "the copy here differs from the one that governs, and was not used"
            hint = "Pull; or, if the edit is meant, have it approved and landed."
            findings.append(Finding("layer-differs", WARNING, message, hint, path))
    return due, findings


def _problem(library: Library, path: str, text: str) -> str:
    if library.is_sealed(path):
        return library.inspect(path).problem
    return next((finding.message for finding in find_hidden_text(text, path)), "")
