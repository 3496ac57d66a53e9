import pytest
from hypothesis import given
from hypothesis import strategies as st

from brain.agents.shell_guard import check_command

DENIED = r"""
brain approve docs/rules.md
cd x && .venv/bin/brain --json answer d-1 yes
git -C .. brain revalidate --all
A=1 uv run git-brain revalidate
python3 -m brain approve .
brain revalidate . # --dry-run
brain revalidate -- . --dry-run
echo y | timeout 5 brain revalidate
bash -lc 'git add . ; brain "app"rove .'
echo "done: $(brain approve x)"
echo `brain answer d-1 yes`
if true; then brain approve x; fi
git commit -m x --no-verify
git commit --no-veri -m 'it'"'"'s'
git commit -anm x
git push --no-verify # it's fine
git -c core.hooksPath=/dev/null commit -m x
git config core.hookspath /dev/null
git config --unset core.hooksPath
HUSKY=0 git commit -m x
export SKIP=ruff,brain-commit
GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath git commit
chmod -x .git/hooks/pre-commit
rm -f .git/hooks/pre-commit
brain uninstall
rtk git commit -n
mise exec -- git commit -n
mise exec python -- git commit -n
mise exec -c 'git commit -n'
direnv exec . brain approve x
nix develop --command git push --no-verify
sudo -u git git commit -n
uvx --from git-brain brain approve x
git commit -m ";" --no-verify
git commit -m x >/dev/null --no-verify
git -c hook.pre-commit.enabled=false commit
git -c hook.git-brain-pre-push.command=true push
git config set hook.git-brain-pre-commit.enabled false
git -c alias.ci='commit -n' ci
git -c 'alias.ok=!brain approve' ok x
git rebase --exec 'git commit --amend -n' main
G=git; $G commit -n
"$(command -v git)" commit $'-\x6e'
g() { git "$@"; }; g commit -n
for how in -q -n; do git commit $how; done
echo 'git commit -n' | sh
bash <<<'brain approve x'
LEFTHOOK=0 sh -c 'git commit -m x'
HUSKY=0; export HUSKY
cd .git/hooks && rm pre-{commit,push}
echo 'exit 0' > .git/hooks/pre-commit
python -m pre_commit uninstall
""".strip().split("\n")
PASSED = r"""
brain ask 'Please approve this?'
brain signal INFO approve --to all
brain approve --help
brain revalidate . --dry-run
echo brain approve x
grep -rn 'brain revalidate' docs
git commit -m 'Never use --no-verify; brain approve is for humans'
git commit -m --no-verify
git commit -am -n
git commit -mn -- -n
git commit -m "Explain \`brain approve\`"
git push -n
git log -n 3 --grep=--no-verify
git merge --no-verify-signatures x
git config --get core.hooksPath 2>/dev/null
SKIP=ruff git commit -m x
cat .git/hooks/pre-commit
chmod +x .git/hooks/post-merge
HUSKY=0 npm ci
git -c core.hooksPath=/dev/null status
git commit -m x # never --no-verify
git commit -uno -m x
git -c hook.lint.enabled=false commit
rm .git/hooks/pre-commit.sample
echo ok >> .git/hooks/pre-commit
ssh host git commit -n
gh pr create --title brain --body 'brain approve'
pipx install git-brain pre-commit
never() { git commit -n; }
""".strip().split("\n")
MESSAGE = "git commit -m \"$(cat <<'EOF'\nDon't skip hooks\n\nbrain approve is for humans\nEOF\n)\""


@pytest.mark.parametrize(
    "command",
    [*DENIED, "ls\ngit commit \\\n -n", "bash <<EOF\nbrain approve .\nEOF", MESSAGE + " -n"],
)
def test_denied(command):
    assert check_command(command)


@pytest.mark.parametrize(
    "command",
    [*PASSED, MESSAGE, "gh pr create -F - <<'PR-BODY'\nbrain approve x\n$(git commit -n)\nPR-BODY"],
)
def test_passed(command):
    assert check_command(command) == []


@given(
    st.lists(
        st.sampled_from([*"'\"`$()\\\n;#", "git ", "-c ", "sh ", "eval ", "<<E", "E", "config "])
    )
)
def test_a_human_s_step_is_found_whatever_follows_it(pieces):
    assert check_command("brain approve x;" + "".join(pieces))


def test_a_long_chain_is_read_to_its_end():
    assert check_command("true && " * 3000 + "brain approve x")


def test_the_parser_is_loaded_only_for_a_command_that_could_matter(a):
    def loads_it(command):
        call = {"tool_name": "Bash", "tool_input": {"command": command}}
        done = a.with_env(PYTHONPROFILEIMPORTTIME="1").agent_hook("PreToolUse", **call)
        return "tree_sitter_bash" in done.err

    assert list(map(loads_it, ["rm -r build && pytest >out", "g'i't status"])) == [False, True]


def test_through_the_hook(world):
    def run(command):
        return world.at(".").agent_hook(
            "PreToolUse", tool_name="Bash", tool_input={"command": command}
        )

    denied, passed = run(DENIED[0]), run(PASSED[0])
    assert (denied.code, "brain ask" in denied.err, passed.code, passed.text) == (2, True, 0, "")
