"""The stand-in for GitHub, with pull requests that really merge, on a protected default branch."""

from tests.github_api import REPOSITORY, GitHubApi

_PROTECTION = '#!/bin/sh\n[ "$1" != refs/heads/main ] || { echo GH006 protected; exit 1; }\n'


class MergingApi(GitHubApi):
    def __init__(self, remote):
        super().__init__()
        self._remote, self._results, self._all = remote, {}, []
        remote.script("hooks/update", _PROTECTION)
        self.unmet_rule, self.allows_auto_merge, self.is_older = "", True, False
        self.scheduled, self.queued = {}, []

    def meet_the_rule(self):
        self.unmet_rule = ""
        for number, method in self.scheduled.items():
            self._merge(self._all[number - 1], {"merge_method": method})

    def answer(self, method, parts, path, query, body):
        for pull in self.pulls:
            pull["head"]["sha"] = self._remote.rev(pull["head"]["ref"])
            pull["mergeable_state"] = "blocked" if self.unmet_rule else "clean"
        if path == "/graphql":
            return 200, {}, self._schedule(body["variables"])
        if (method, path) == ("POST", "pulls"):
            return 201, {}, self._open(body)
        if not path.startswith("pulls/"):
            return super().answer(method, parts, path, query, body)
        _, number, *rest = path.split("/")
        pull = self._all[int(number) - 1]
        if rest == ["merge"]:  # as for an administrator, whom no rule binds
            refusal = self._merge(pull, body)
            return (405, {}, {"message": refusal}) if refusal else (200, {}, {"merged": True})
        if rest == ["merge-async"]:
            return self._begin(pull, body)
        return 200, {}, self._results[rest[1]] if rest else pull

    def _open(self, body):
        number = len(self._all) + 1
        head = {"ref": body["head"], "sha": "0" * 40, "repo": {"full_name": REPOSITORY}}
        pull = body | {"number": number, "node_id": f"PR_{number}", "head": head}
        pull |= {"base": {"ref": body["base"]}, "html_url": f"{self.url}/pull/{number}"}
        self._all.append(pull)
        self.pulls.append(pull)
        return pull

    def _begin(self, pull, body):
        if self.is_older:
            return 404, {}, {"message": "Not Found"}
        assert not body.get("bypass_rules")
        assert body["sha"] == pull["head"]["sha"]
        if body["merge_action"] == "merge_queue":
            assert "merge_method" not in body
            self.queued.append(pull["number"])
            result = {"status": "enqueued"}
        elif refusal := self.unmet_rule or self._merge(pull, body):
            result = {"status": "failed", "details": {"message": refusal}}
        else:
            result = {"status": "merged"}
        self._results[uuid := f"request-{len(self._results)}"] = result
        return 202, {}, {"status": "pending", "details": {"uuid": uuid}}

    def _schedule(self, wanted):
        if not self.allows_auto_merge:
            return {"errors": [{"message": "Auto merge is not allowed for this repository"}]}
        self.scheduled[int(wanted["pullRequestId"][3:])] = wanted["mergeMethod"].lower()
        return {"data": {}}

    def _merge(self, pull, body):
        git, head = self._remote.git, pull["head"]["sha"]
        if (merged := git("merge-tree", "--write-tree", "main", head, code=None)).code:
            return "Pull Request has merge conflicts"
        parents = ["-p", "main", *([] if body["merge_method"] == "squash" else ["-p", head])]
        message = f"{pull['title']} (#{pull['number']})\n\n{body.get('commit_message', '')}"
        commit = git("commit-tree", *parents, "-m", message, merged.out.strip()).out.strip()
        git("update-ref", "refs/heads/main", commit)
        self.pulls.remove(pull)
        pull["merged"] = True
        return ""
