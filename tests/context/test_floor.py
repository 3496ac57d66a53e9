import pytest

from brain.context.search.index import Searchable
from brain.context.search.ranking import NO_MODEL, Search
from tests.world import entry

ENTRIES = {
    "deploys": Searchable("deploys", "How the service is deployed", "Fix the tests first."),
    "rollback": Searchable("rollback", "Undoing a bad deploy", "Send an email when it is done."),
    "canary": Searchable("canary", "Deploying to a few hosts", "Watch the graphs."),
    "secrets": Searchable("secrets", "Rotating the database password", "Use the vault."),
    "style": Searchable("style", "How we name things", "Fix names as you go."),
}


@pytest.mark.parametrize("others", [0, 4995])
def test_the_floor_is_the_same_for_few_entries_and_for_many(others):
    fillers = {
        f"f{n}": Searchable(f"f{n}", f"Topic w{n} of many", "Fix it.") for n in range(others)
    }
    search = Search(":memory:", NO_MODEL)
    search.refresh(dict.fromkeys(ENTRIES | fillers, ""), (ENTRIES | fillers).get)

    def fitting(task):
        return {hit.path for hit in search.rank(task, with_floor=True) if hit.fits}

    assert fitting("fix the email regex") == set()
    assert fitting("fix the password of the staging database") == {"secrets"}
    assert fitting("deploy") == {"deploys", "rollback", "canary"}
    assert "deploys" in fitting("deploy the billing app")
    assert fitting("update the vault") == {"secrets"}
    assert fitting("watch the error graphs") == {"canary"}


def test_a_bundle_says_what_is_below_the_floor_and_a_node_can_have_it(a):
    a.write({".brain/Memory/e.md": entry("Send an email when it is done.\n")})
    a.brain("revalidate", "--all")
    task = "assigned_task: fix the email regex"
    a.write({"n.yml": f"- {{node_id: a, {task}}}\n- {{node_id: b, {task}, floor: false}}"})
    made = a.brain("distribute", "n.yml", "--json").json
    assert [len(bundle["role_specific"]) for bundle in made["bundles"]] == [0, 1]
    assert [(each["node_id"], each["reason"]) for each in made["excluded"]] == [
        ("a", "below-floor")
    ]


def test_one_everyday_word_is_not_enough():
    entries = {
        "parks": Searchable("parks", "Find theme park waiting times around the world.", ""),
        "retries": Searchable("retries", "What to do about flaky suites", ""),
        "waits": Searchable("waits", "How long we give a browser", ""),
    }
    search = Search(":memory:", NO_MODEL)
    search.refresh(dict.fromkeys(entries, ""), entries.get)
    hits = search.rank("Make the flaky login test wait for the page", with_floor=True)
    assert {hit.path: hit.fits for hit in hits} == {"parks": False, "retries": True, "waits": True}


@pytest.mark.parametrize(
    ("query", "title"),
    [
        ("d\u00e9ployer", "D\u00e9ploiement"),
        ("journal", "Les journaux"),
        ("chiffrer", "Chiffrement"),
    ],
)
def test_a_french_word_is_found_in_its_other_forms(query, title):
    entries = {"wanted": Searchable("note", title, ""), "other": Searchable("x", "La paie", "")}
    search = Search(":memory:", NO_MODEL)
    search.refresh(dict.fromkeys(entries, ""), entries.get)
    assert [(hit.path, hit.fits) for hit in search.rank(query, with_floor=True)] == [
        ("wanted", True)
    ]
