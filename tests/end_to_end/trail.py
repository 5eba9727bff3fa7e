"""The workbook at the end of the trail, and the one query that follows it."""

import re
from pathlib import Path

from tests.conftest import Catalog
from tests.orchestrators.graph import ingest
from tests.sources.reading import write
from tests.tableau import books

HERE = Path(__file__).parent
(QUERY,) = re.findall(
    r"```graphql\n(.*?)```", (HERE.parents[1] / "docs/sources/end-to-end.md").read_text(), re.DOTALL
)


def workbook(folder):
    table = "<relation connection='c' name='customers' table='[analytics].[customers]' type='table'/>"
    records = "".join(books.record("customers", each) for each in ("customer_id", "email_address", "phone"))
    source = books.source(
        books.connection(table, records, "class='postgres' server='localhost' port='5432' dbname='dw'"),
        books.column("phone", "Phone"),
        books.calculation("Calculation_1", "UPPER([email_address])", "Reach at"),
        caption="Customers",
    )
    sheet = books.sheet("[ds].[none:Calculation_1:nk] / [ds].[none:phone:nk]", name="List")
    return write(folder / "crm.twb", books.workbook(source, sheet, books.dashboard("List", name="Outreach")))


def answer(database_url, reads):
    with Catalog(database_url) as catalog:
        for each in reads:
            ingest(catalog, each)
        return catalog.query(QUERY)


def assert_is_traced(found):
    def short(column):
        return f"{column['dataset']['name'].rpartition('/')[2]}.{column['name']}"

    trail = found["column"]["downstream"]
    ends = {short(each["path"][-1]): each for each in trail["edges"]}
    assert ends.keys() == {"Outreach.Reach at", "Customers.email_address"}, list(ends)
    end = ends["Outreach.Reach at"]
    path = [short(column) for column in end["path"]]
    assert path == [
        "Contact.Email",
        "dw.landing.contact.email",
        "dw.raw.contacts.email",
        "dw.analytics.stg_contacts.email",
        "dw.analytics.customers.email_address",
        "Customers.Reach at",
        "List.Reach at",
        "Outreach.Reach at",
    ]
    assert end["node"]["dataset"]["kind"] == "DASHBOARD"
    (tag,) = end["node"]["tagAssignments"]
    assert tag["tag"] == {"name": "pii"}
    assert trail["gaps"] == [], trail["gaps"]
    jobs = {
        claim["job"]["name"]
        for edge in trail["lineageEdges"]["nodes"]
        for claim in edge["claims"]
        if claim["job"]
    }
    assert {name.rpartition(".")[2] for name in jobs} == {"load", "publish", "stg_contacts", "customers"}
