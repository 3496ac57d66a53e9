"""A mission's documents, and the steps that tests repeat."""

from tests.guardian.packs import FOLDER, PACK, TEXTS

MISSION = ".brain/missions/login/"
CONCEPT = "## Problem\nLogins are slow.\n## Scope\nTokens.\n## Acceptance\nUnder a second.\n"


def task(name, scope, more=""):
    return f"---\nid: {name}\nscope: [{scope}]\n{more}---\n## Done when\nThe tests pass.\n"


def report(name):
    return f"---\ntask: {name}\n---\nDone.\n"


def qa(name, digest, verdict="pass"):
    return f"---\ntask: {name}\nverdict: {verdict}\nreviewed: {digest}\n---\n"


def light_task(name, scope=None, result="TODO"):
    sections = f"## Goal\nFaster.\n## Done when\nIt is.\n## Result\n{result}\n"
    return f"---\nid: {name}\nscope: {scope or name}/\n---\n{sections}"


def land(checkout, files):
    """Straight onto main, as an admin's merge would."""
    checkout.commit(files, "--no-verify")
    checkout.git("push", "-q", "--no-verify", "origin", "HEAD:main")


def sample_pack(text=PACK):
    return {FOLDER + name: content for name, content in {"pack.yml": text, **TEXTS}.items()}


def standing(checkout, *mission):
    status = checkout.brain("mission", "status", *mission, "--json").json
    return status | {"states": {gate["id"]: gate["state"] for gate in status["gates"]}}


def approve(checkout, human, answer="approve"):
    (card,) = checkout.brain("mission", "submit", "login", "--json").json["opened"]
    human.brain("answer", card, answer)


def member(checkout, name, role):
    """A session of its own in the same checkout."""
    joined = checkout.with_env(BRAIN_SESSION=name)
    joined.brain("start", "--mission", "login", "--role", role)
    return joined
