"""The dataset page, the job page and the job list."""

import re
from datetime import timedelta
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from catalog.api.access.policy import Policy
from catalog.model.names import DocumentName
from catalog.model.times import now
from catalog.sources.inventory import read_inventory
from tests.access.calling import CREATE
from tests.explorer.sites import Site
from tests.openlineage_events import DB, landed, run_event

SCRIPT = "<script>alert(1)</script>"
IMAGE = '"><img src=x onerror=alert(1)>'
WAREHOUSE = "postgres://warehouse.example.com:5432"
SHA = "0123456789abcdef0123456789abcdef01234567"


def card(page, name):
    return page.get_by_role("region", name=name, exact=True)


def link(place, name):
    return place.get_by_role("link", name=name, exact=True)


def target(locator):
    return unquote(locator.get_attribute("href"))


def open_tab(page, name):
    tab = page.get_by_role("navigation", name="Sections").get_by_role("link", name=name)
    tab.click()
    expect(tab).to_have_attribute("aria-current", "page")


def column_row(page, name):
    return card(page, "Columns").get_by_role("row").filter(has=link(page.get_by_role("rowheader"), name))


def run(number, kind="COMPLETE", **more):
    """One event of the job `copy`, whose SQL differs in each run."""
    location = {"repoUrl": "https://github.com/acme/etl", "path": "copy.sql", "version": SHA}
    return landed(
        run_event(
            ["odd.source"],
            ["odd.copy"],
            job="copy",
            kind=kind,
            at=(now() - timedelta(hours=30 - number)).isoformat(),
            run=f"0190a6f0-0000-7000-8000-{number:012}",
            job_facets={
                "sql": {"query": f"INSERT INTO odd.copy SELECT 'take {number}' AS a FROM odd.source"},
                "sourceCodeLocation": location,
            },
            **more,
        )
    )


@pytest.fixture(scope="module")
def oddities(demo):
    """The demo, and beside it what the demo lacks."""
    column = {"name": IMAGE, "type": SCRIPT, "description": SCRIPT, "tags": [SCRIPT]}
    datasets = [
        {"name": "odd.wide", "columns": [f"c{number:04}" for number in range(1005)]},
        {"name": "odd.gone", "status": "dropped"},
        {
            "name": "odd.marked_up",
            "display_name": SCRIPT,
            "description": IMAGE,
            "url": "javascript:alert(1)",
            "owners": [IMAGE],
            "properties": {SCRIPT: IMAGE},
            "columns": [column],
            "upstream": ["odd.gone"],
        },
    ]
    parent = {
        "run": {"runId": "0190a6f0-0000-7000-8000-0000000000aa"},
        "job": {"namespace": "etl", "name": IMAGE},
    }
    failure = {"errorMessage": {"message": f"{SCRIPT}\n  at line 2"}, "parent": parent}
    demo.submit(
        *read_inventory({"namespace": DB, "datasets": datasets}, DocumentName("odd", "odd.yml")),
        *map(run, range(1, 23)),
        run(23, "FAIL", run_facets=failure),
    )
    demo.query(
        "mutation ($input: [AnnotationInput!]!) { annotate(input: $input) { changed } }",
        input=[
            {"ref": "odd.marked_up", "deprecated": True, "deprecationNote": IMAGE, "successor": "odd.wide"}
        ],
    )
    return demo


def test_a_contract_shows_its_breaches_first(page, demo):
    page.goto(demo.at("dataset", "dim_customers", tab="health"))
    contract = card(page, "Contract: Customers 1.2.0")
    expect(contract.get_by_role("listitem")).to_have_text(
        [re.compile("Breached.*nullValues of customer_tenure is under 5%.*That is 4")]
    )
    contract.get_by_text("1 term unknown").click()
    expect(contract).to_contain_text("signup_date has no nulls")


def test_the_overview_leads_to_health_trust_and_neighbours(page, demo):
    page.goto(demo.at("dataset", "daily_sales"))
    urn = f"urn:dataset:{WAREHOUSE}:dwh.marts.daily_sales"
    expect(page.get_by_role("heading", level=1)).to_have_text("marts.daily_sales")
    for label, view in (("Lineage", "lineage"), ("Impact", "impact"), ("Root cause", "why")):
        assert target(link(page.get_by_role("main"), label)) == f"#/{view}/{urn}"
    expect(card(page, "Description")).to_contain_text("Orders and revenue for each day")
    expect(card(page, "Owners").get_by_role("link")).to_contain_text(["analytics", "finance"])
    expect(card(page, "Properties")).to_contain_text("freshness.warn_after")
    expect(card(page, "Problems")).to_contain_text("It reads dwh.raw.customers.tenure, which is gone.")
    open_tab(page, "Connections")
    orders = card(page, "Direct upstream").get_by_role("row").filter(has_text="marts.fct_orders")
    expect(orders).to_contain_text("build_daily_sales")

    link(card(page, "Direct downstream"), "Sales overview").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Sales overview")
    open_tab(page, "Health")
    expect(card(page, "Its own problems")).to_contain_text("None is known")
    paths = card(page, "Inherited from upstream").get_by_role("list", name="Path")
    expect(paths.filter(has_text="staging.customers").get_by_role("link")).to_have_text(
        ["staging.customers", "marts.dim_customers", "marts.daily_sales", "Sales overview"]
    )
    expect(card(page, "Where trouble could hide")).to_contain_text("marts.sales_targets")
    expect(card(page, "Service level")).to_contain_text(re.compile("Breached by.*load_settlements"))

    open_tab(page, "Trust")
    trust = demo.query(
        '{ dataset(ref: "sales_overview") { trust { score coverage improvements { action } } } }'
    )["dataset"]["trust"]
    expect(card(page, "Score")).to_contain_text(f"{trust['score']:.2f} out of 1")
    expect(card(page, "Score")).to_contain_text("Nothing observed it")
    expect(page.get_by_role("meter", name="Coverage")).to_have_attribute(
        "aria-valuenow", str(round(trust["coverage"] * 100))
    )
    expect(card(page, "What would raise it")).to_contain_text(trust["improvements"][0]["action"])
    expect(card(page, "Weakest upstream")).to_contain_text(re.compile("sales_targets.*beyond 1 gap"))
    expect(card(page, "History").get_by_role("slider")).to_have_attribute(
        "aria-valuetext", re.compile(f"^{trust['score']:.2f};")
    )

    page.goto(demo.at("dataset", "churn_scores", tab="connections"))
    expect(page.get_by_text("Known only at table level")).to_be_visible()


def test_columns_say_what_is_inherited_inferred_and_removed(page, demo):
    page.goto(demo.at("dataset", "dim_customers", tab="columns"))
    hashed = column_row(page, "email_hash")
    hashed.get_by_text("Why inferred").click()
    expect(hashed).to_contain_text("It is masked on the way")
    expect(hashed.get_by_role("list", name="Path").first).to_contain_text("staging.customers.email")
    table = f"{WAREHOUSE}:dwh.marts.dim_customers"
    assert target(link(hashed, "Lineage of email_hash")) == f"#/lineage/urn:dataset:{table}?column=email_hash"
    assert target(link(hashed, "Impact of email_hash")) == f"#/impact/urn:column:{table}:email_hash"
    assert target(link(hashed, "Root cause of email_hash")) == f"#/why/urn:column:{table}:email_hash"

    page.goto(demo.at("dataset", "raw.customers", tab="columns", column="tenure"))
    expect(page.get_by_text("This dataset has no column tenure now.")).to_be_visible()
    expect(card(page, "Removed columns")).to_contain_text(
        re.compile("tenure.*Still feeds.*staging.customers")
    )
    # Its tag flows in too, but the inventory gave it.
    expect(column_row(page, "email")).not_to_contain_text("inferred")

    newsletter = column_row(page, "newsletter")
    expect(newsletter).to_contain_text("Inherited from shop/customers.newsletter")
    newsletter.get_by_role("button", name="Edit the description").click()
    newsletter.get_by_role("textbox").fill("Opted in to postcards.")
    newsletter.get_by_role("button", name="Save").click()
    expect(newsletter).not_to_contain_text("Inherited from")
    names = card(page, "Columns").get_by_role("rowheader").get_by_role("link")
    page.get_by_label("Filter the columns").fill("postcards")
    expect(names).to_have_text(["newsletter"])
    newsletter.get_by_role("button", name="Edit the description").click()
    newsletter.get_by_role("button", name="Use the source's").click()
    expect(newsletter).to_contain_text("Inherited from shop/customers.newsletter")

    page.get_by_label("Filter the columns").fill("PII")
    page.reload()
    expect(names).to_have_text(["email", "full_name", "phone"])
    expect(card(page, "Columns")).to_contain_text("3 of 9 columns")

    open_tab(page, "Schema history")
    expect(card(page, "Schema history").get_by_role("listitem").first).to_contain_text(
        re.compile("Addedtenure_days.*Removedtenure")
    )


def test_a_link_reaches_a_column_past_the_first_page(page, oddities):
    page.goto(oddities.at("dataset", "odd.wide", tab="columns", column="C0150"))
    chosen = page.locator("tr[aria-current]")
    expect(chosen).to_contain_text("c0150")
    expect(chosen).to_be_in_viewport()
    expect(chosen).to_be_focused()
    expect(page.get_by_text("200 of 1,005")).to_be_visible()
    # The API gives at most 1,000 in a page.
    page.get_by_label("Filter the columns").fill("c1004")
    expect(page.get_by_role("rowheader")).to_have_text(["c1004"])


def test_charts_mark_anomalies_and_answer_to_keys_and_pointer(page, demo):
    points = demo.query(
        '{ dataset(ref: "dim_customers") { series(name: "row_count") { points { value } } } }'
    )["dataset"]["series"][0]["points"]
    values = [re.compile(f"^{point['value']:,.0f};") for point in points]
    page.goto(demo.at("dataset", "dim_customers", tab="charts"))
    rows = card(page, "Rows").get_by_role("slider", name=f"Rows: {len(points)} points from")
    for key, index in (("Home", 0), ("ArrowLeft", 0), ("ArrowRight", 1), ("End", -1)):
        rows.press(key)
        expect(rows).to_have_attribute("aria-valuetext", values[index])
    rows.locator(".dot").nth(5).hover()
    expect(rows).to_have_attribute("aria-valuetext", values[5])
    card(page, "Rows").get_by_text("Values as a table").click()
    expect(card(page, "Rows").get_by_role("row").nth(1)).to_contain_text(f"{points[-1]['value']:,.0f}")

    tenure = card(page, "Null ratio of customer_tenure")
    listed = card(page, "Anomalies").get_by_role("row").filter(has_text="customer_tenure")
    expect(listed.first).to_be_visible()
    expect(tenure.locator(".mark")).to_have_count(listed.count())
    # The demo's usual share is 0.2%, give or take a tenth of that, by the day.
    expect(tenure).to_contain_text(re.compile(r"Anomaly, expected 0\.(1[89]|2)\d*%"))
    page.get_by_role("combobox", name="Column", exact=True).select_option("country")
    link(page, "7 days").click()
    expect(card(page, "Rows").get_by_role("slider", name=re.compile("Rows: [67] points"))).to_be_visible()
    expect(card(page, "Null ratio of country")).to_be_visible()
    expect(tenure).to_have_count(0)

    page.set_viewport_size({"width": 400, "height": 800})
    expect(card(page, "Rows").locator("figure svg")).to_have_attribute("width", re.compile(r"^3\d\d"))
    for tab, text in (("Checks", "Failed"), ("Readers", "Reads"), ("Runs", "build_dim_customers")):
        open_tab(page, tab)
        expect(card(page, tab)).to_contain_text(text)
        assert page.evaluate("() => document.documentElement.scrollWidth") == 400


def test_markup_stays_text_and_retired_datasets_say_so(page, oddities):
    page.goto(oddities.at("dataset", "odd.marked_up"))
    main = page.get_by_role("main")
    expect(page.get_by_role("heading", level=1)).to_have_text(SCRIPT)
    expect(main).to_contain_text(f"This dataset is deprecated.{IMAGE}Use odd.wide instead.")
    for name in ("Description", "Owners", "Properties"):
        expect(card(page, name)).to_contain_text(IMAGE)
    expect(main.locator("img, script, [href^=javascript]")).to_have_count(0)
    page.goto(oddities.at("dataset", "odd.marked_up", tab="columns", column=IMAGE))
    expect(page.locator("tr[aria-current]")).to_contain_text(IMAGE + SCRIPT * 3)
    expect(main.locator("img, script")).to_have_count(0)

    page.goto(oddities.at("dataset", "odd.gone"))
    expect(main).to_contain_text(re.compile("This dataset was dropped.*leads from it to 1 dataset"))
    for tab in ("Columns", "Runs", "Checks", "Charts", "Schema history", "SQL", "Readers"):
        open_tab(page, tab)
        expect(card(page, tab).get_by_text(re.compile("^No "))).to_be_visible()

    page.goto(oddities.at("dataset", SCRIPT + "?"))
    expect(main).to_contain_text(f"No dataset is named {SCRIPT}?")
    page.goto(oddities.at("dataset", "orders", tab="runs"))
    link(main, f"{WAREHOUSE}:dwh.raw.orders").click()
    expect(card(page, "Runs")).to_contain_text("load_orders")


def test_jobs_show_their_family_runs_and_code(page, oddities):
    page.goto(oddities.at("job"))
    page.get_by_label("Find a job").fill("settlements")
    expect(card(page, "1 matching job")).to_be_visible()
    link(page, "load_settlements").click()
    expect(card(page, "Inputs")).to_contain_text("payments/settlements")
    expect(card(page, "Outputs")).to_contain_text("raw.settlements")
    open_tab(page, "Runs")
    expect(card(page, "Runs").get_by_role("row", name="Failed")).to_contain_text(
        re.compile(r"is late\d+ min")
    )
    expect(card(page, "Duration").locator(".mark")).to_have_count(1)

    page.goto(oddities.at("job", "copy"))
    expect(card(page, "Latest run")).to_contain_text(SCRIPT)
    link(page, IMAGE).click()
    expect(page.get_by_role("heading", level=1)).to_have_text(IMAGE)
    link(card(page, "Child jobs"), "copy").click()
    open_tab(page, "Runs")
    page.get_by_text("The whole error").click()
    expect(page.get_by_text("at line 2")).to_be_visible()

    open_tab(page, "Code")
    card(page, "Versions").get_by_role("button", name="Show more").click()
    card(page, "Versions").get_by_role("link", name=re.compile("Version 2 ")).click()
    second = card(page, "Version 2 of copy")
    link(second, "Changes").click()
    expect(second.locator(".removed").last).to_contain_text("take 1")
    page.reload()
    expect(second.locator(".added").last).to_contain_text("take 2")
    assert target(link(second, SHA[:10])) == f"https://github.com/acme/etl/blob/{SHA}/copy.sql"

    page.goto(oddities.at("dataset", "fct_orders", tab="sql"))
    expect(page.get_by_role("code")).to_contain_text("CREATE TABLE marts.fct_orders")


def test_a_reader_is_told_what_is_withheld(page, database_url):
    with Site(database_url, Policy(withholds_sql=True)) as site:
        page.goto(site.at("job"))
        expect(page.get_by_text("No jobs yet")).to_be_visible()
        site.submit(run(1), run(2, "FAIL", run_facets={"errorMessage": {"message": "bad take"}}))
        tokens = site.query(
            CREATE, input=[{"name": "ops", "role": "ADMIN"}, {"name": "guest", "role": "READER"}]
        )
        page.goto(site.at("dataset", "odd.copy", tab="sql"))
        page.get_by_label("Access token").fill(tokens["createTokens"][1]["secret"])
        page.get_by_role("button", name="Sign in").click()
        main = page.get_by_role("main")
        expect(main).to_contain_text("The server withholds SQL")
        expect(main).to_contain_text(SHA[:10])
        open_tab(page, "Runs")
        expect(main).to_contain_text("The server withholds error messages")
        open_tab(page, "Overview")
        expect(card(page, "Owners")).to_be_visible()
        expect(main.get_by_role("button")).to_have_count(0)
