"""The layers of text that are due to a role, from the copy of the pack that governs."""

import posixpath

from brain.config.policy import PACK_FOLDER
from brain.context.hidden import find_hidden_text
from brain.context.verifier import EntryVerifier
from brain.core.findings import WARNING, Finding
from brain.core.fingerprints import fingerprint
from brain.guardian.folders import content_of
from brain.guardian.inspector import MissionInspector


def due_layers(
    inspector: MissionInspector, mode: str, role: str
) -> tuple[dict[str, str], list[Finding]]:
    """By file, and a warning for each that was withheld or that differs in the checkout."""
    valid_pack = inspector.valid_pack
    verifier = EntryVerifier(valid_pack.files, valid_pack.brain_folder, inspector.signers)
    due, findings = {}, []
    for layer in valid_pack.pack.layers:
        if mode not in (layer.modes or [mode]) or role not in (layer.roles or [role]):
            continue
        path = posixpath.normpath(valid_pack.brain_folder + PACK_FOLDER + layer.file)
        if problem := _problem(verifier, path, valid_pack.texts[layer.file]):
            hint = "A human reviews it, mends it or runs `brain revalidate` on it, and lands that."
            findings.append(Finding("layer-withheld", WARNING, f"left out: {problem}", hint, path))
            continue
        due[layer.file] = valid_pack.texts[layer.file]
        copies = {
            fingerprint("", content_of(files, path))
            for files in (valid_pack.files, inspector.line.files)
        }
        if len(copies) > 1:
            message = "the copy here differs from the one that governs, and was not used"
            hint = "Pull; or, if the edit is meant, have it approved and landed."
            findings.append(Finding("layer-differs", WARNING, message, hint, path))
    return due, findings


def _problem(verifier: EntryVerifier, path: str, text: str) -> str:
    if verifier.is_sealed(path):
        return verifier.inspect(path).problem
    return next((finding.message for finding in find_hidden_text(text, path)), "")
