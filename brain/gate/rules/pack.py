"""A pack that a change touches must be valid. The required check also replays its scenarios."""

from brain.config.policy import PACK_FOLDER
from brain.core.changes import Change
from brain.core.findings import ERROR, WARNING, Finding
from brain.gate.context import CheckContext
from brain.guardian.packs import find_pack
from brain.guardian.replay import replay


def check_pack(context: CheckContext, changes: list[Change]) -> tuple[list[Finding], int]:
    """With the number of scenarios that were replayed."""
    proposal, folder = context.proposal, context.proposal.brain_folder

    def touches_it(changes: list[Change]) -> bool:
        return any(change.path.startswith(folder + PACK_FOLDER) for change in changes)

    if not (touches_it(changes) or context.is_pull_request):
        return [], 0
    found = find_pack(proposal.files, folder)
    findings = found.problems() if touches_it(changes) else []
    if not context.is_pull_request:
        return findings, 0
    valid_pack = found.valid_pack()
    replayed = replay(valid_pack) if valid_pack else []
    everything = [*(found.loaded.findings if found.loaded else ())]
    everything += [finding for each in replayed for finding in each.findings]
    if not touches_it(proposal.changes):  # then what is wrong with it is not this change's fault
        everything = [f._replace(severity=WARNING) for f in everything if f.severity == ERROR]
    return findings + everything, len(replayed)
