"""How well shared claims tell the changes that conflict from those that merge, on a real history.

Run as `python -m benchmarks.shared_edits REPOSITORY [--clones]`. Five agents take its last changes
in turn, each while the four before are in flight. A change is made whole: its text files through
the edit hook, its renames and the rest through the shell, and then its commit. One that is stopped
is withdrawn. `git merge-tree`, with renames on, is the judge. Exits 1 if a target is missed.
"""

import argparse
import json
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from benchmarks.clients import Client, Done, warm_up
from benchmarks.sandbox import Sandbox, sandbox

LEAST_OF_CONFLICTS, MOST_OF_CLEAN = 0.99, 0.03
AGENTS = 5
RULES = ("git", "shared claims", "whole files")


class Change(NamedTuple):
    turn: int
    waits_for: dict[str, set[int]]
    """By rule, the turns of the changes that stop it."""
    is_judged: bool
    """False if it merges but for files in which another conflicts with the default branch too."""


class Team:
    def __init__(self, box: Sandbox, repository: Path, count: int, *, clones: bool) -> None:
        self._box, self._client = box, Client(box.env)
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

    def take(self, turn: int) -> Change:
        box, agent, commit = self._box, f"agent{turn % AGENTS}", self.history[turn]
        if turn >= AGENTS:
            self._land(turn - AGENTS, agent)
        # The change as it would have been written without those in flight.
        wanted = self._git("commit-tree", "-p", self._main, "-m", "Wanted", self._ported(commit))
        box.run(agent, "git", "fetch", "--prune", "origin")
        box.run(agent, "git", "fetch", "../judge", wanted)
        box.run(agent, "git", "switch", "--create", f"change-{turn}", self._main)
        self._hook(agent, "SessionStart", source="startup")
        paths = self._paths(wanted, "--no-renames")
        stoppers = self._make(agent, wanted, paths)
        change = self._judge(turn, wanted, paths, stoppers)
        if stoppers:
            box.run(agent, "git", "reset", "--hard")
        else:
            self._flying[turn] = (wanted, paths)
            if turn % 2 or self._paths(wanted, "--diff-filter=M") != paths:
                box.run(agent, "git", "push", "--no-verify", "origin", "HEAD")
            else:  # it has had its verdict, and meets the later ones uncommitted
                box.run(agent, "git", "reset", "--soft", "HEAD^")
        status = self._client.brain(box.root / agent, "status", "--json")
        self._turn_of[json.loads(status.out)["session"]] = turn
        return change

    def _make(self, agent: str, wanted: str, paths: set[str]) -> set[int]:
        """Returns the turns of the changes that stopped it."""
        written = self._paths(wanted, "--find-renames", "--diff-filter=AM")
        texts = {p: text for p in sorted(written) if (text := self._text(wanted, p)) is not None}
        if by_shell := sorted(paths - texts.keys()):
            self._hook(agent, "PreToolUse", tool_name="Bash", tool_input={"command": "make"})
            self._restore(agent, wanted, *by_shell)
            self._hook(agent, "PostToolUse", tool_name="Bash", tool_input={"command": "make"})
        stoppers: set[int] = set()
        for path, text in texts.items():
            given = {"file_path": str(self._box.root / agent / path), "content": text}
            done = self._hook(agent, "PreToolUse", tool_name="Write", tool_input=given)
            stoppers |= self._stoppers(done.code, done.err)
            if not done.code:
                self._restore(agent, wanted, path)
        if stoppers:
            return stoppers
        committed = self._call(agent, "git", "commit", "--allow-empty", "-m", "Change")
        return self._stoppers(committed.returncode, committed.stderr.decode())

    def _paths(self, wanted: str, *options: str) -> set[str]:
        names = self._git("diff", "--name-only", "-z", *options, self._main, wanted)
        return set(names.split("\0")) - {""}

    def _text(self, wanted: str, path: str) -> str | None:
        """None for what an edit tool cannot write."""
        mode, _, blob = self._git("ls-tree", wanted, "--", path).split()[:3]
        data = self._call("judge", "git", "cat-file", "blob", blob).stdout
        text = data.decode(errors="replace")
        return text if mode.startswith("100") and text.encode() == data else None

    def _restore(self, agent: str, wanted: str, *paths: str) -> None:
        command = ("git", "restore", f"--source={wanted}", "-SW", "--", *paths)
        self._box.run(agent, *command, GIT_LITERAL_PATHSPECS="1")

    def _stoppers(self, code: int, said: str) -> set[int]:
        named = re.findall(r"error: .*?(sess-[\w-]+)", said)
        if code and not named:
            raise SystemExit(f"stopped for another reason:\n{said}")
        return {self._turn_of[session] for session in named}

    def _judge(self, turn: int, wanted: str, paths: set[str], stoppers: set[int]) -> Change:
        conflicting, sharing, is_clear = set(), set(), True
        for other, (tip, theirs) in self._flying.items():
            outdated = self._conflicts(self._main, tip)
            if self._conflicts(wanted, tip) - outdated:
                conflicting.add(other)
            if paths & theirs:
                sharing.add(other)
            is_clear &= not paths & outdated
        waits_for = dict(zip(RULES, (conflicting, stoppers, sharing), strict=True))
        return Change(turn, waits_for, is_judged=is_clear or bool(conflicting))

    def _conflicts(self, one: str, other: str) -> set[str]:
        options = ("--write-tree", "--name-only", "--no-messages", "-z")
        merged = self._call("judge", "git", "merge-tree", *options, one, other)
        paths = set(merged.stdout.decode().split("\0")[1:]) - {""}
        # A folder that was renamed in two ways conflicts with no path named.
        return paths or ({"."} if merged.returncode else set())

    def _land(self, turn: int, agent: str) -> None:
        """The default branch becomes what the real history made of it."""
        self._box.run(agent, "git", "commit", "--no-verify", "--allow-empty", "-m", "Change")
        self._flying.pop(turn, None)
        self._git("fetch", f"../{agent}", f"change-{turn}")
        self._git("read-tree", self.history[turn])
        self._git("read-tree", "--prefix=.brain/", f"{self._main}:.brain")
        parents = ("-p", self._main, "-p", "FETCH_HEAD")
        self._main = self._git("commit-tree", *parents, "-m", "Land", self._git("write-tree"))
        self._git("push", "../remote.git", f"{self._main}:refs/heads/main")

    def _ported(self, commit: str) -> str:
        self._git("switch", "--force", "--detach", self._main)
        self._call("judge", "git", "cherry-pick", "--no-commit", "-m1", "-Xtheirs", commit)
        unmerged = self._git("diff", "--name-only", "--diff-filter=U", "-z").split("\0")
        for path in filter(None, unmerged):
            self._git("reset", "--quiet", commit, "--", path)
        tree = self._git("write-tree")
        self._git("reset", "--hard")
        self._git("clean", "-fdxq")
        return tree

    def _hook(self, agent: str, name: str, **fields: object) -> Done:
        folder = self._box.root / agent
        event = {"hook_event_name": name, "cwd": str(folder), "session_id": agent}
        return self._client.brain(folder, "agent", "hook", typed=json.dumps(event | fields))

    def _git(self, *args: str) -> str:
        return self._box.run("judge", "git", *args, GIT_LITERAL_PATHSPECS="1").rstrip("\n")

    def _call(self, folder: str, *command: str) -> "subprocess.CompletedProcess[bytes]":
        where, env = self._box.root / folder, self._box.env
        return subprocess.run(command, cwd=where, env=env, input=b"", capture_output=True)


def rounds_of_review(changes: list[Change], rule: str) -> int:
    """An agent lands one change a round, and one that is stopped lands after what stopped it."""
    landed_in: dict[int, int] = {}
    for turn, waits_for, _ in changes:
        ahead = {turn - AGENTS, *waits_for.get(rule, ())}
        landed_in[turn] = 1 + max(landed_in.get(other, 0) for other in ahead)
    return max(landed_in.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--changes", type=int, default=100)
    parser.add_argument("--clones", action="store_true", help="a clone each, not worktrees of one")
    args = parser.parse_args()
    warm_up()
    with sandbox() as box:
        team = Team(box, args.repository.resolve(), args.changes, clones=args.clones)
        changes = [team.take(turn) for turn in range(len(team.history))]
        print(box.describe_machine())

    judged = [change for change in changes if change.is_judged]
    totals = Counter(bool(change.waits_for["git"]) for change in judged)
    print(f"{len(changes)} changes, of which {len(changes) - len(judged)} not judged\n")
    print(f"{'Stopped by':16}{'conflicting':>14}{'clean':>14}{'rounds':>8}")
    stops = {}
    for rule in RULES:
        stops[rule] = Counter(bool(c.waits_for["git"]) for c in judged if c.waits_for[rule])
        shares = (f"{stops[rule][kind]} of {totals[kind]}" for kind in (True, False))
        print(f"{rule:16}", *(f"{s:>13}" for s in shares), f"{rounds_of_review(changes, rule):7}")
    print(f"{'nothing':44}{rounds_of_review(changes, ''):8}")
    for turn, waits_for, _ in judged:
        if bool(waits_for["git"]) != bool(waits_for["shared claims"]):
            print(f"{'missed' if waits_for['git'] else 'needless'}: {team.history[turn][:10]}")
    ours = stops["shared claims"]
    return int(
        ours[True] < LEAST_OF_CONFLICTS * totals[True]
        or ours[False] > MOST_OF_CLEAN * totals[False]
    )


if __name__ == "__main__":
    raise SystemExit(main())
