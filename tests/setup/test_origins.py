"""Where the workflows find the actions. The remotes only name GitHub; none is contacted."""

import shutil
import sys

import pytest

from brain.github.origins import source_of_install
from brain.github.workflows import CHECK_WORKFLOW, SUPERVISOR_WORKFLOW

HOME = "example/git-brain"
URL = f"https://github.com/{HOME}"


def clone_of(world, origin, *options, url=URL):
    world.at(".").git("clone", "-q", *options, origin.path.as_uri(), "my clone")
    clone = world.at("my clone")
    clone.git("remote", "set-url", "origin", url)
    return clone


def source_in(folder, **record):
    return source_of_install({"url": folder.as_uri(), "dir_info": {}} | record)


@pytest.fixture
def origin(world):
    origin = world.repository("origin")
    origin.commit({"actions/check/action.yml": "name: check\n"})
    return origin


@pytest.mark.parametrize("options", [(), ("--editable",)], ids=["plain", "editable"])
def test_pip_install_in_a_clone_then_init(world, source, options):
    clone = clone_of(world, source, url=f"https://me:hunter2@github.com/{HOME}.git")
    clone.commit({"notes.txt": "GitHub does not have this commit.\n"})
    clone.run(sys.executable, "-m", "venv", "--without-pip", world.root / "env")
    python = world.root / "env/bin/python"
    clone.run(sys.executable, "-m", "pip", "--python", python, "install", "-q", *options, ".")

    solo = world.repository()
    done = solo.run(python.with_name("brain"), "init", "--json")
    assert done.codes == []
    assert f"uses: {HOME}/actions/check@{source.rev()}\n" in solo.read(CHECK_WORKFLOW)
    assert f"uses: {HOME}/actions/supervisor@{source.rev()}\n" in solo.read(SUPERVISOR_WORKFLOW)
    assert "hunter2" not in done.text + solo.read(CHECK_WORKFLOW)

    shutil.rmtree(clone.path / ".git" if options else clone.path)
    done = world.repository("later").run(python.with_name("brain"), "init", "--json")
    assert done.codes == ["workflow-unfinished"] * 2


@pytest.mark.parametrize(
    ("url", "is_github"),
    [
        (f"{URL}.git/", True),
        (f"git@github.com:{HOME}.git", True),
        (f"GitHub.com:/{HOME}", True),
        (f"ssh://git@ssh.github.com:443/{HOME}.git", True),
        (f"https://notgithub.com/{HOME}", False),
        (f"https://github.com@example.com/{HOME}", False),
        (f"https://example.com/github.com/{HOME}", False),
        (f"/src/github.com/{HOME}", False),
        (f"github.com/{HOME}", False),
        (f"https://[github.com/{HOME}", False),
    ],
)
def test_remotes_as_people_write_them(world, origin, url, is_github):
    expected = (HOME, origin.rev()) if is_github else None
    assert source_in(clone_of(world, origin, url=url).path) == expected
    assert source_of_install({"url": url, "vcs_info": {"commit_id": origin.rev()}}) == expected


def test_a_shallow_clone_of_a_tag(world, origin):
    origin.git("tag", "-am", "One", "v1")
    origin.commit({"later.txt": "\n"})
    clone = clone_of(world, origin, "--depth=1", "--branch=v1")
    assert source_in(clone.path) == (HOME, origin.rev("v1^{commit}"))


def test_the_remote_that_has_the_installed_commit_is_chosen(world, origin):
    clone = clone_of(world, origin)
    clone.commit({"fix.txt": "\n"})
    clone.git("config", "url.git@github.com:.insteadOf", "gh:")
    clone.git("remote", "add", "fork", "gh:me/git-brain")
    assert source_in(clone.path) == (HOME, origin.rev())
    clone.git("update-ref", "refs/remotes/fork/topic/fix", "HEAD")
    assert source_in(clone.path) == ("me/git-brain", clone.rev())
    assert source_in(clone.path, vcs_info={"commit_id": origin.rev()}) == (HOME, origin.rev())


def test_a_copy_inside_another_project_does_not_name_that_project(world, origin):
    origin.commit({"vendor/git-brain/actions/check/action.yml": "name: check\n"})
    clone = clone_of(world, origin)
    assert source_in(clone.path / "vendor/git-brain") is None
    assert source_in(clone.path, subdirectory="vendor/git-brain") is None


@pytest.mark.parametrize(
    ("url", "ref"),
    [
        (f"{URL}/archive/refs/tags/v1.2.tar.gz", "v1.2"),
        (f"{URL}/archive/refs/heads/fix/it.zip", "fix/it"),
        (f"{URL}/archive/abc123.zip?token=hunter2", "abc123"),
        (f"{URL}/tarball/main", "main"),
        (f"https://codeload.github.com/{HOME}/zip/refs/heads/main", "main"),
        (f"{URL}/releases/download/v1/git_brain-1-py3-none-any.whl", "v1"),
        (f"{URL}/archive/x%0Arun:%20y.zip", None),
        (f"https://example.com/{HOME}/archive/v1.zip", None),
        ("file:///nowhere/git_brain-1-py3-none-any.whl", None),
    ],
)
def test_an_archive_s_url(url, ref):
    assert source_of_install({"url": url, "archive_info": {}}) == ((HOME, ref) if ref else None)
