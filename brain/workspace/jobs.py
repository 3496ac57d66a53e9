"""What a clone records of its own tasks, since anyone may write the ledger."""

import contextlib
import hashlib
import json
from collections.abc import Iterator

from brain.claims.job import Job
from brain.claims.tasks import Task
from brain.core import files
from brain.core.records import from_json, to_json
from brain.git.repository import Repository

TASK_VARIABLE = "BRAIN_TASK"
BY_HAND, BY_AN_AGENT = "by hand", "by an agent"


def note_own_task(repo: Repository, task: Task, *, is_proposed: bool) -> None:
    files.write_atomically(_record(repo, task), (BY_AN_AGENT if is_proposed else BY_HAND).encode())


def how_added(repo: Repository, task: Task) -> str:
    """Empty unless it was added in this clone, with these very words."""
    return files.read_line(_record(repo, task))


def all_jobs(repo: Repository) -> list[Job]:
    names = (name for name in files.list_folder(repo.clone_file("jobs")) if name.endswith(".json"))
    return list(filter(None, (load(repo, name.removesuffix(".json")) for name in names)))


def load(repo: Repository, task: str) -> Job | None:
    data = files.read_bytes(repo.clone_file(f"jobs/{task}.json"))
    return from_json(Job, json.loads(data)) if data else None


def save(repo: Repository, job: Job) -> Job:
    files.write_atomically(
        repo.clone_file(f"jobs/{job.task}.json"), json.dumps(to_json(job)).encode()
    )
    return job


def forget(repo: Repository, job: Job) -> None:
    for suffix in (".json", ".lock"):
        files.remove(repo.clone_file(f"jobs/{job.task}{suffix}"))


def log_of(repo: Repository, task: str) -> str:
    return repo.clone_file(f"logs/{task}.log")


@contextlib.contextmanager
def try_lock(repo: Repository, job: Job, wait: float = 0) -> Iterator[bool]:
    """It is held while an agent is at the job, so that none has two."""
    with files.try_lock(repo.clone_file(f"jobs/{job.task}.lock"), wait) as acquired:
        yield acquired


def _record(repo: Repository, task: Task) -> str:
    return repo.clone_file(f"tasks/{hashlib.sha256(task.statement).hexdigest()}")
