import pytest

from catalog.cli.notify import NOTIFY
from tests.cli.running import Command
from tests.openlineage_events import DB
from tests.webhooks.receiving import HOME, Receiver


@pytest.fixture
def owned(shop):
    for ref, owner in (("sales", "finance"), ("report", "board"), ("make_report", "bi"), ("other", "apart")):
        shop.query(
            f'mutation {{ annotate(input: [{{ref: "{ref}", addOwners: ["{owner}"]}}]) {{ changed }} }}'
        )
    return shop


def notify(catalog, dry_run=False):
    given = {
        "ref": "orders.amount",
        "change": "DROP",
        "message": "Use total.",
        "when": "2030-01-02T03:04:00Z",
    }
    found = catalog.query(NOTIFY, dryRun=dry_run, **given)["notifyOwners"]
    unreached = {
        each["owner"] and each["owner"]["name"]: (each["problem"], each["willRetry"])
        for each in found["unreached"]
    }
    return {each["owner"]["name"] for each in found["told"]}, unreached


def test_each_owner_hears_once_of_their_own_part(owned, receiver):
    with Receiver() as failing, Receiver() as watching:
        owned.create(receiver.url, "to finance", owner="Finance", ref="sales")
        owned.create(receiver.url, "not affected", owner="apart")
        owned.create(failing.url, "to board", owner="board")
        owned.create(watching.url, "watching", ref="report")
        failing.answers.append((500, {}))
        assert notify(owned, dry_run=True)[0] == {"finance", "board"}
        assert (owned.deliver(), receiver.got) == ([], [])

        unreached = {"bi": ("No webhook has this owner.", False), None: ("These have no owner.", False)}
        assert notify(owned) == ({"finance"}, unreached | {"board": ("to board: It answered 500.", True)})
        owned.pass_time()
        owned.deliver()
        assert notify(owned) == ({"finance", "board"}, unreached)
        owned.deliver()
    [heard], [general] = ([each.json["data"] for each in target.got] for target in (receiver, watching))
    assert heard["summary"].endswith(" plans to drop orders.amount on 2030-01-02 at 03:04 UTC.")
    assert general["details"][0] == "Use total."
    assert heard["details"] == [*general["details"], "Breaks, owned by finance: sales"]
    assert [each.json["data"]["details"][2:] for each in failing.got] == [
        ["Is affected, owned by board: report"]
    ] * 2
    assert owned.query("{ alerts(kinds: [PLANNED_CHANGE]) { totalCount } }")["alerts"]["totalCount"] == 1


def test_a_webhook_follows_its_owner_and_forgets_what_is_purged(owned, receiver):
    owned.create(receiver.url, owner="board", paused=True)
    owned.query('mutation { renameOwners(input: [{name: "board", newName: "directors"}]) { changed } }')
    assert notify(owned)[1]["directors"] == ("hook: It is paused.", True)
    assert "directors: report" in str(owned.webhook("deliveries { nodes { body } }"))
    purge = "mutation ($urn: String!) { purgeDatasets(input: [{urn: $urn}]) { __typename } }"
    owned.query(purge, urn=f"urn:dataset:{DB}:report")
    assert "directors: report" not in str(owned.sql("SELECT details::text FROM deliveries")[0][0])


def test_the_command(owned, receiver, database_url):
    owned.create(receiver.url, owner="finance")
    command = Command(CATALOG_DATABASE_URL=database_url, CATALOG_ALERT_ALLOWED_TARGETS=HOME)
    words = " ".join(command("notify", "orders", "--planned-for", "31 Jan 2099").stdout.split())
    assert "finance 1 0 0 hook" in words
    assert "board 0 1 0 No webhook has this owner." in words
    assert receiver.summaries[0].endswith(" plans to drop orders on 2099-01-31.")
    assert "is not a date" in command("notify", "orders", "--planned-for", "soon", status=2).stderr
