"""Git's own merge, in a bare repository that can read every clone's objects and has no hooks."""

import io
import subprocess
import tarfile

from benchmarks.random_walk.changes import ROOT, File, Files
from benchmarks.sandbox import Sandbox


class Oracle:
    def __init__(self, box: Sandbox) -> None:
        self._box = box
        self._trees: dict[tuple[str, ...], str | None] = {}
        self._merges: dict[tuple[str, ...], str] = {}
        box.run(".", "git", "init", "--bare", "oracle.git")

    def read_from(self, clone: str) -> None:
        with (self._box.root / "oracle.git/objects/info/alternates").open("a") as alternates:
            alternates.write(f"../../{clone}/.git/objects\n")

    def commit(self, files: Files, parent: str) -> str:
        """Makes a commit that has those files."""
        script = [
            "commit refs/scratch\nmark :1\ncommitter Someone <someone@example.com> now",
            f"data 7\nChange\nfrom {parent}\nD {ROOT}",
            *(
                f"M {755 if is_executable else 644} inline {path}\ndata {len(text)}\n{text}"
                for path, (text, is_executable) in files.items()
            ),
            "get-mark :1\n",
        ]
        options = ("--quiet", "--force", "--date-format=now")
        return self._word("fast-import", *options, typed="\n".join(script))

    def files(self, commit: str) -> Files:
        with tarfile.open(fileobj=io.BytesIO(self._git("archive", commit, ROOT).stdout)) as archive:
            return {
                member.name: File(content.read().decode(), bool(member.mode & 0o100))
                for member in archive
                if (content := archive.extractfile(member))
            }

    def can_merge(self, one: str, other: str) -> bool:
        return self._tree(one, other) is not None

    def merge(self, onto: str, other: str, *, squash: bool = False) -> str | None:
        """Makes the commit that merges them, unless they conflict."""
        if (tree := self._tree(onto, other)) is None:
            return None
        words = (tree, "-p", onto) if squash else (tree, "-p", onto, "-p", other)
        if words not in self._merges:
            self._merges[words] = self._word("commit-tree", "-m", "Land", *words)
        return self._merges[words]

    def adds_nothing(self, onto: str, other: str) -> bool:
        return self._tree(onto, other) == self._word("rev-parse", f"{onto}^{{tree}}")

    def land_together(self, target: str, one: str, other: str) -> bool | None:
        """Whether both can land on the target, or None if that depends on their order."""
        answers = set()
        for first, second in ((one, other), (other, one)):
            landed = self.merge(target, first)
            answers.add(landed is not None and self.can_merge(landed, second))
        return answers.pop() if len(answers) == 1 else None

    def _tree(self, one: str, other: str) -> str | None:
        if (one, other) not in self._trees:
            done = self._git("merge-tree", "--write-tree", one, other, check=False)
            if not done.stdout:  # an error exits 1 too
                raise SystemExit(done.stderr.decode())
            self._trees[one, other] = None if done.returncode else done.stdout.decode().strip()
        return self._trees[one, other]

    def _word(self, *words: str, typed: str = "") -> str:
        return self._git(*words, typed=typed).stdout.decode().strip()

    def _git(
        self, *words: str, typed: str = "", check: bool = True
    ) -> "subprocess.CompletedProcess[bytes]":
        return subprocess.run(
            ("git", "-c", "fastimport.unpackLimit=0", *words),
            cwd=self._box.root / "oracle.git",
            env=self._box.env,
            input=typed.encode(),
            capture_output=True,
            check=check,
        )
