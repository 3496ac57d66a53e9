"""How well shared claims tell the edits that conflict from those that merge, on a real history.

Run as `python -m benchmarks.shared_edits REPOSITORY [--clones]`. Five agents take its last changes
in turn, each while the four before are in flight. Every file goes through `brain agent hook`, and
`git merge-tree` is the judge. Exits 1 if a target is missed.
"""

import argparse
import json
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benchmarks.sandbox import Sandbox, sandbox

LEAST_OF_CONFLICTS, MOST_OF_CLEAN = 0.99, 0.03
AGENTS = 5
MOST_FILES = 20
RULES = ("git", "shared claims", "whole files")


class Edit(NamedTuple):
    turn: int
    path: str
    waits_for: dict[str, set[int]]
    """By rule, the turns of the changes that stop it."""
    is_judged: bool
    """False if a change in flight conflicts with the default branch there, whatever this does."""


class Team:
    def __init__(self, box: Sandbox, repository: Path, count: int, *, clones: bool) -> None:
        self._box = box
        self._flying: dict[int, tuple[str, set[str]]] = {}
        """By turn, the change as a commit of the judge's, and its paths."""
        self._turn_of: dict[str, int] = {}
        box.run(".", "git", "init", "judge")
        self._git("fetch", str(repository), "HEAD:refs/history")
        listed = self._git("rev-list", "--first-parent", f"-{count + 1}", "refs/history")
        start, *self.history = reversed(listed.split())
        self._git("restore", f"--source={start}", "-SW", ".")
        (box.root / "judge/.brain").mkdir()
        (box.root / "judge/.brain/brain-compose.yml").write_text("claims: {auto: shared}\n")
        self._git("add", "--force", ".brain")
        self._git("commit", "-m", "Start")
        self._main = self._git("rev-parse", "HEAD")
        box.run(".", "git", "init", "--bare", "remote.git")
        self._git("push", "../remote.git", "main")
        for number in range(AGENTS):
            if clones or not number:
                box.run(".", "git", "clone", "--no-local", "remote.git", f"agent{number}")
                box.run(f"agent{number}", "brain", "install")
            else:
                box.run("agent0", "git", "worktree", "add", "--detach", f"../agent{number}")

    def take(self, turn: int) -> list[Edit]:
        box, agent, commit = self._box, f"agent{turn % AGENTS}", self.history[turn]
        if turn >= AGENTS:
            self._land(turn - AGENTS, agent)
        box.run(agent, "git", "fetch", "origin", "main")
        box.run(agent, "git", "switch", "--create", f"change-{turn}", self._main)
        self._hook(agent, hook_event_name="SessionStart", source="startup")
        # The change as it would have been written without those in flight.
        wanted = self._git("commit-tree", "-p", self._main, "-m", "Wanted", self._ported(commit))
        names = self._git("diff", "--name-only", "--no-renames", "-z", self._main, wanted)
        made, edits = self._main, []
        for path in list(filter(None, names.split("\0")))[:MOST_FILES]:
            with_it = self._with_file(made, wanted, path)
            if (stoppers := self._edit(agent, wanted, path)) is not None:
                edits.append(self._judge(turn, path, with_it, stoppers))
                made = made if stoppers else with_it
        self._flying[turn] = (made, {e.path for e in edits if not e.waits_for["shared claims"]})
        if turn % 2:  # the others stay uncommitted until they land
            self._commit(agent)
        status = json.loads(box.run(agent, "brain", "status", "--json"))
        self._turn_of[status["session"]] = turn
        return edits

    def _edit(self, agent: str, wanted: str, path: str) -> set[int] | None:
        """Who stopped it. None for what is no edit of a text file."""
        file, entry = self._box.root / agent / path, self._git("ls-tree", wanted, "--", path)
        if not entry:
            self._box.run(agent, "git", "rm", "--", path)
            done = self._call(agent, "git", "commit", "-m", "Delete", "--", path)
            if done.returncode:
                self._box.run(agent, "git", "restore", "--source=HEAD", "-SW", "--", path)
            return self._stoppers(done)
        data = self._call("judge", "git", "cat-file", "blob", entry.split()[2]).stdout
        content = data.decode(errors="replace")
        if not entry.startswith("100") or file.is_symlink() or content.encode() != data:
            return None
        arguments = {"file_path": str(file), "content": content}
        done = self._hook(
            agent, hook_event_name="PreToolUse", tool_name="Write", tool_input=arguments
        )
        if not done.returncode:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
            self._box.run(agent, "git", "add", "--force", "--", path)
        return self._stoppers(done)

    def _stoppers(self, done: "subprocess.CompletedProcess[bytes]") -> set[int]:
        named = re.findall(r"error: .*?(sess-\S+) is changing", done.stderr.decode())
        if done.returncode and not named:
            raise SystemExit(f"stopped for another reason:\n{done.stderr.decode()}")
        return {self._turn_of[session] for session in named}

    def _judge(self, turn: int, path: str, with_it: str, stoppers: set[int]) -> Edit:
        sharing = {other: tip for other, (tip, paths) in self._flying.items() if path in paths}
        conflicting = {n for n, tip in sharing.items() if self._conflicts(with_it, tip, path)}
        outdated = {n for n in conflicting if self._conflicts(self._main, sharing[n], path)}
        waits_for = dict(zip(RULES, (conflicting, stoppers, set(sharing)), strict=True))
        return Edit(turn, path, waits_for, is_judged=not conflicting or conflicting != outdated)

    def _conflicts(self, one: str, other: str, path: str) -> bool:
        options = ("--write-tree", "--name-only", "--no-messages", "-z")
        merged = self._call("judge", "git", "merge-tree", *options, one, other)
        return path.encode() in merged.stdout.split(b"\0")[1:]

    def _land(self, turn: int, agent: str) -> None:
        """The default branch becomes what the real history made of it."""
        self._commit(agent)
        del self._flying[turn]
        self._git("fetch", f"../{agent}", f"change-{turn}")
        self._git("read-tree", self.history[turn])
        self._git("read-tree", "--prefix=.brain/", f"{self._main}:.brain")
        parents = ("-p", self._main, "-p", "FETCH_HEAD")
        self._main = self._git("commit-tree", *parents, "-m", "Land", self._git("write-tree"))
        self._git("push", "../remote.git", f"{self._main}:refs/heads/main")

    def _commit(self, agent: str) -> None:
        self._box.run(agent, "git", "commit", "--allow-empty", "-m", "Change")

    def _ported(self, commit: str) -> str:
        self._git("switch", "--force", "--detach", self._main)
        self._call(
            "judge", "git", "cherry-pick", "--no-commit", "-m1", "-Xtheirs", "-Xno-renames", commit
        )
        unmerged = self._git("diff", "--name-only", "--diff-filter=U", "-z").split("\0")
        for path in filter(None, unmerged):
            self._git("reset", "--quiet", commit, "--", path)
        tree = self._git("write-tree")
        self._git("reset", "--hard")
        self._git("clean", "-fdxq")
        return tree

    def _with_file(self, onto: str, source: str, path: str) -> str:
        self._git("read-tree", onto)
        self._git("reset", "--quiet", "--no-refresh", source, "--", path)
        return self._git("commit-tree", "-p", onto, "-m", path, self._git("write-tree"))

    def _hook(self, agent: str, **event: object) -> "subprocess.CompletedProcess[bytes]":
        typed = json.dumps(event | {"cwd": str(self._box.root / agent), "session_id": agent})
        return self._call(agent, "brain", "agent", "hook", stdin=typed.encode())

    def _git(self, *args: str) -> str:
        return self._box.run("judge", "git", *args, GIT_LITERAL_PATHSPECS="1").rstrip("\n")

    def _call(
        self, folder: str, *command: str, stdin: bytes = b""
    ) -> "subprocess.CompletedProcess[bytes]":
        where, env = self._box.root / folder, self._box.env
        return subprocess.run(command, cwd=where, env=env, input=stdin, capture_output=True)


def rounds_of_review(edits: list[Edit], changes: int, rule: str) -> int:
    """An agent lands one change a round, and one that is stopped lands after what stopped it."""
    landed_in: dict[int, int] = {}
    for turn in range(changes):
        ahead = {
            other for edit in edits if edit.turn == turn for other in edit.waits_for.get(rule, ())
        }
        landed_in[turn] = 1 + max(landed_in.get(other, 0) for other in {turn - AGENTS, *ahead})
    return max(landed_in.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--changes", type=int, default=100)
    parser.add_argument("--clones", action="store_true", help="a clone each, not worktrees of one")
    args = parser.parse_args()
    with sandbox() as box:
        team = Team(box, args.repository.resolve(), args.changes, clones=args.clones)
        count = len(team.history)
        edits = [edit for turn in range(count) for edit in team.take(turn)]
        print(box.describe_machine())

    judged = [edit for edit in edits if edit.is_judged]
    totals = Counter(bool(edit.waits_for["git"]) for edit in judged)
    print(f"{count} changes, {len(edits)} edits, of which {len(edits) - len(judged)} not judged\n")
    print(f"{'Stopped by':16}{'conflicting':>14}{'clean':>14}{'rounds':>8}")
    stops = {}
    for rule in RULES:
        stops[rule] = Counter(bool(e.waits_for["git"]) for e in judged if e.waits_for[rule])
        shares = (f"{stops[rule][kind]} of {totals[kind]}" for kind in (True, False))
        print(
            f"{rule:16}", *(f"{s:>13}" for s in shares), f"{rounds_of_review(edits, count, rule):7}"
        )
    print(f"{'nothing':44}{rounds_of_review(edits, count, ''):8}")
    for edit in judged:
        if bool(edit.waits_for["git"]) != bool(edit.waits_for["shared claims"]):
            fault = "missed" if edit.waits_for["git"] else "needless"
            print(f"{fault}: {edit.path} in {team.history[edit.turn][:10]}")
    ours = stops["shared claims"]
    return int(
        ours[True] < LEAST_OF_CONFLICTS * totals[True]
        or ours[False] > MOST_OF_CLEAN * totals[False]
    )


if __name__ == "__main__":
    raise SystemExit(main())
