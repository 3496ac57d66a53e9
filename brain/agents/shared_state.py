"""No command may take, rewrite, move or delete another agent's uncommitted or unpushed work.

`effects` says what a command would do, and `company` whose work that meets.
"""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from brain.agents import effects, marks, safe_ways
from brain.agents.company import Company, Owners
from brain.agents.effects import Changes, Effect, Rewrite, Unstashing, commit_named
from brain.agents.locating import repository_at, resolved, roots_around
from brain.agents.presence import Presence
from brain.agents.shell.file_commands import destroyed_by
from brain.agents.shell.programs import UNKNOWN, ShellCommand, makes_a_checkout
from brain.agents.shell.scripts import commands_in
from brain.core.findings import ERROR, WARNING, Finding
from brain.core.text import listed
from brain.gate.commit import workspace_at_head
from brain.git import diffs, graph
from brain.git.repository import Repository

_MOST_COMMITS = 100
_NAMES = ("--name-only", "-z", "--no-relative", "--no-renames")
_OTHERS = ("ls-files", "-z", "--full-name", "--others", "--exclude-standard")
_LISTINGS = {
    effects.TRACKED: ("diff", *_NAMES, "HEAD"),
    effects.STAGED: ("diff", *_NAMES, "--cached"),
    effects.NEW: _OTHERS,
    effects.IGNORED: (*_OTHERS, "--ignored"),
}


class _Objection(NamedTuple):
    message: str
    safe_way: str


def check_script(script: str, here: Presence) -> list[Finding]:
    """In the agent's project, and in any other clone that a command names."""
    judges: dict[str, _Judge] = {}
    findings, is_after_init = [], False
    for command in commands_in(script):
        for repo, folder, found in _effects_of(command, here.workspace.repo, is_after_init):
            if repo.common_dir not in judges:
                judges[repo.common_dir] = _Judge(Company(workspace_at_head(repo), here.agent))
            judge = judges[repo.common_dir]
            places = [repo] if folder else judge.company.places
            objections = (o for p in places for o in judge.objections(found, p, folder or p.root))
            severity = ERROR if judge.company.workspace.policy.enforces_claims else WARNING
            for message, way in objections:
                way = way if folder else safe_ways.NAME_THE_FOLDER
                findings.append(Finding("others-work", severity, message, way))
        is_after_init |= makes_a_checkout(command)
    if any(judge.takes_back_its_stash for judge in judges.values()):
        here.note_using_stash()
    return list(dict.fromkeys(findings))


def worktrees_visited(script: str, here: Presence) -> list[Repository]:
    """The clone's other worktrees in which it runs a command, if no other agent is in them."""
    repo = here.workspace.repo
    folders = {command.folder for command in commands_in(script) if command.folder}
    roots = {next(roots_around(folder), repo.root) for folder in folders} - {repo.root}
    found = filter(None, (repository_at(root, offline=True) for root in roots))
    company = Company(here.workspace, here.agent)
    ours = (each for each in found if each.common_dir == repo.common_dir)
    return [each for each in ours if not company.others_in(each.git_dir)]


def _effects_of(
    command: ShellCommand, project: Repository, is_after_init: bool
) -> Iterator[tuple[Repository, str, Effect]]:
    """Each with the folder that it is in, which is empty if it may be any of the clone's."""
    yield from ((project, project.root, effects.Deletion(path)) for path in destroyed_by(command))
    if not effects.matters(command) or (is_after_init and not os.path.isdir(command.folder)):
        return
    is_here = command.folder in ("", project.root)
    if repo := project if is_here else repository_at(command.folder, offline=True):
        folder = (
            repo.root if command.folder and not os.path.isdir(command.folder) else command.folder
        )
        yield from ((repo, folder, each) for each in effects.in_repository(command, repo))


class _Judge:
    def __init__(self, company: Company) -> None:
        self.company = company
        self.takes_back_its_stash = False
        self._stashed = 0
        self._has_something_to_stash = False
        self._unstaged: set[str] = set()

    def objections(self, effect: Effect, repo: Repository, folder: str) -> Iterator[_Objection]:
        match effect:
            case Changes(effects.UNSTAGE):
                found = _listed(repo, folder, effect) if self.company.places else []
                self._unstaged.update(os.path.join(repo.root, path) for path in found)
            case Changes():
                yield from self._changes(effect, repo, folder)
            case effects.Deletion(typed):
                yield from self._removal(path := resolved(typed), "")
                for place in self.company.places:
                    if _is_within(path, place.root):
                        kinds = [effects.TRACKED, effects.NEW, effects.IGNORED]
                        gone = Changes(effects.DELETE, kinds, [f":(literal){path}"])
                        yield from self._changes(gone, place, place.root)
            case effects.Removal(inside, name, spared):
                yield from self._removal(inside and resolved(inside), name, spared)
            case effects.Switch(to):
                if self._has_their_work(repo):
                    message = "this would take the checkout off the branch that another agent is on"
                    yield _Objection(message, safe_ways.own_worktree(repo, to))
            case Rewrite():
                yield from self._rewrite(effect, repo)
            case effects.Revert(revisions):
                yield from self._commits(repo, list(revisions), "undo")
            case effects.Stashing():
                yield from self._stashing()
            case Unstashing():
                yield from self._unstashing(effect, repo)

    def _changes(self, effect: Changes, repo: Repository, folder: str) -> Iterator[_Objection]:
        if not (effect.pathspecs and self.company.places):
            return
        paths, is_staged = _listed(repo, folder, effect), list(effect.kinds) == [effects.STAGED]
        if is_staged:
            paths = [path for path in paths if os.path.join(repo.root, path) not in self._unstaged]
        self._has_something_to_stash = bool(paths)
        owners = self.company.owners_in(repo.git_dir)
        if theirs := _theirs(repo, owners, paths, is_staged=is_staged):
            message = f"this would {effect.verb} what another agent has not committed in "
            if self.company.is_visiting(repo.git_dir):
                yield _Objection(f"{message}its worktree, {repo.root}", safe_ways.STAY_IN_YOURS)
            else:
                way = safe_ways.only_own(repo, folder, owners, effect, paths, theirs)
                yield _Objection(message + listed(theirs), way)

    def _removal(self, inside: str, name: str, spared: str = "") -> Iterator[_Objection]:
        for root in (place.root for place in self.company.places if place.root != spared):
            is_named = name and (UNKNOWN in name or root.endswith(f"/{name.rstrip('/')}"))
            if is_named or (inside and _is_within(root, inside)):
                message = f"this would remove the worktree {root}, which another agent is using"
                yield _Objection(message, safe_ways.LEAVE_THE_WORKTREE)

    def _has_their_work(self, repo: Repository) -> bool:
        if not self.company.places or self.company.is_visiting(repo.git_dir):
            return bool(self.company.places)
        owners = self.company.owners_in(repo.git_dir)
        paths = _listed(repo, repo.root, Changes("", [effects.TRACKED, effects.NEW]))
        return bool(_theirs(repo, owners, paths) or _their_commits(repo, owners, ["HEAD"]))

    def _rewrite(self, effect: Rewrite, repo: Repository) -> Iterator[_Objection]:
        if not self.company.places:
            return
        kept = [f"^{oid}" for oid in [effect.kept and commit_named(repo, effect.kept)] if oid]
        names = [effect.branch or repo.branch()]
        if UNKNOWN in effect.branch:
            pattern = re.escape(effect.branch).replace(UNKNOWN, ".*")
            names = [each for each in repo.branches_under("refs/heads/") if re.match(pattern, each)]
        for name in names:
            elsewhere = (p for p in self.company.places if p.git_dir != repo.git_dir)
            if name and (place := next((p for p in elsewhere if p.branch() == name), None)):
                message = f"another agent is working on the branch {name}, in {place.root}"
                yield _Objection(message, safe_ways.LEAVE_THE_BRANCH)
            elif tip := commit_named(repo, f"refs/heads/{name}" if name else "HEAD"):
                # What another branch has is not lost, unless an agent here expects it in its files.
                is_here = name == repo.branch()
                spared = [] if is_here else ["--not", f"--exclude={name}", "--branches", "--not"]
                yield from self._commits(repo, [tip, *kept, *spared], "rewrite or drop", is_here)

    def _commits(
        self, repo: Repository, selection: list[str], verb: str, is_here: bool = True
    ) -> Iterator[_Objection]:
        company = self.company
        owners = company.owners_in(repo.git_dir) if is_here else company.owners_anywhere()
        if company.places and (paths := _their_commits(repo, owners, selection)):
            message = f"this would {verb} another agent's unpushed commits, of {listed(paths)}"
            yield _Objection(message, safe_ways.ONLY_ADD if is_here else safe_ways.LEAVE_THE_BRANCH)

    def _stashing(self) -> Iterator[_Objection]:
        self._stashed += self._has_something_to_stash
        others = (a for p in self.company.places for a in self.company.others_in(p.git_dir))
        if any(each.is_using_stash for each in others):
            message = "another agent's running command is about to pop the stash, which you share"
            yield _Objection(message, safe_ways.COMMIT_INSTEAD)

    def _unstashing(self, effect: Unstashing, repo: Repository) -> Iterator[_Objection]:
        number = re.fullmatch(r"(?:(?:refs/)?stash)?(?:@\{)?(\d{0,6})\}?", effect.entry)
        place = int(number[1] or 0) - self._stashed if number else None
        if place is not None and (place < 0 or not self.company.places):
            self.takes_back_its_stash = True
            self._stashed -= place < 0 and effect.verb != "apply"
            return
        entries = repo.git("stash", "list", "--format=%H %gs").text.splitlines()
        is_theirs = [self._is_their_stash(repo, *entry.split(" ", 1)) for entry in entries]
        if place is None and UNKNOWN not in effect.entry:
            named = commit_named(repo, effect.entry)
            place = next((n for n, e in enumerate(entries) if e.split()[0] == named), len(entries))
        if any(is_theirs if place is None else is_theirs[place : place + 1]):
            own = [n for n, each in enumerate(is_theirs) if not each]
            message = (
                f"this would {effect.verb} another agent's entry in the stash, which you share"
            )
            yield _Objection(message, safe_ways.own_stash(effect.verb, own))

    def _is_their_stash(self, repo: Repository, commit: str, subject: str) -> bool:
        """By its lines, and by the branch that git names in its subject."""
        company, branch = self.company, re.match(r"(?:WIP on|On) ([^:]+):", subject)
        places = [place for place in company.places if branch and place.branch() == branch[1]]
        is_elsewhere = any(company.is_visiting(place.git_dir) for place in places)
        is_from_here = not is_elsewhere and bool(branch and branch[1] == repo.branch())
        if is_elsewhere:
            owners = company.owners_in(places[0].git_dir)
        elif is_from_here:
            owners = company.owners_in(repo.git_dir)
        else:
            owners = company.owners_anywhere()
        changes = diffs.between(repo, commit_named(repo, f"{commit}^"), commit)
        untracked = commit_named(repo, f"{commit}^3")
        changes += diffs.between(repo, None, untracked) if untracked else []
        # An entry also has a copy of whatever else was staged, which stayed where it was.
        taken = (marks.of_change(repo, each) for each in changes)
        return any(
            owners.have_a_part_in(each) and not (is_from_here and marks.is_on_disk(repo, each))
            for each in taken
        )


def _listed(repo: Repository, folder: str, effect: Changes) -> list[str]:
    env, paths = {"GIT_LITERAL_PATHSPECS": "0"}, []
    for kind in effect.kinds:
        command = ("-C", folder, *_LISTINGS[kind], "--", *effect.pathspecs)
        paths += repo.git.attempt(*command, env=env).text.split("\0")
    if source := effect.source and commit_named(repo, effect.source):
        new = _listed(repo, folder, Changes("", [effects.NEW], effect.pathspecs))
        paths += (path for path in new if repo.objects.file(source, path))
    return [path for path in dict.fromkeys(paths) if path and not path.endswith("/")]


def _theirs(
    repo: Repository, owners: Owners, paths: Sequence[str], *, is_staged: bool = False
) -> list[str]:
    if not (paths := list(filter(owners.may_have, paths))):
        return []
    if is_staged:
        staged = (each for each in diffs.staged(repo, repo.head()) if each.path in paths)
        return [each.path for each in staged if owners.have_a_part_in(marks.of_change(repo, each))]

    def is_theirs(path: str) -> bool:
        return owners.have_a_part_in(marks.uncommitted(repo, path), marks.present(repo, path))

    return list(filter(is_theirs, paths))


def _their_commits(repo: Repository, owners: Owners, selection: list[str]) -> list[str]:
    """Returns the files in which they have lines."""
    listing = ("rev-list", f"--max-count={_MOST_COMMITS}", "--not", "--remotes", "--not")
    commits = graph.describe(repo, repo.git.attempt(*listing, *selection, "--").text.split())
    changes = (c for each in commits for c in each.changes.values() if owners.may_have(c.path))
    return sorted({c.path for c in changes if owners.have_a_part_in(marks.of_change(repo, c))})


def _is_within(path: str, folder: str) -> bool:
    return os.path.commonpath([path, folder]) == folder
