"""Descriptions, owners, tags and terms, edited in place."""

import re

import pytest
from playwright.sync_api import expect

SCRIPT = "<script>alert(1)</script>"
IMAGE = '"><img src=x onerror=alert(1)>'
ANNOTATE = "mutation ($edit: AnnotationInput!) { annotate(input: [$edit]) { changed } }"


def stored(site, kind, ref):
    owners = "" if kind == "column" else "owners { name }"
    fields = f"description {owners} tags {{ name }} terms {{ name }}"
    query = f"query ($r: String!) {{ {kind}(ref: $r) {{ {fields} }} }}"
    found = site.query(query, r=ref)[kind]
    return {
        key: {each["name"] for each in value} if isinstance(value, list) else value
        for key, value in found.items()
    }


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def column_row(page, name):
    return page.locator(f'tr:has(th a:text-is("{name}"))')


def describe(page, within, text):
    button(within, "Edit the description").press("Enter")
    expect(within.get_by_role("textbox", name="Description")).to_be_focused()
    within.get_by_role("textbox", name="Description").fill(text)
    page.keyboard.press("Control+Enter")


def add(page, within, noun, name):
    button(within, f"Add {noun}").press("Enter")
    page.keyboard.insert_text(name)
    page.keyboard.press("Enter")


@pytest.mark.parametrize(("kind", "ref"), [("dataset", "marts.daily_sales"), ("job", "load_orders")])
def test_one_edit_after_another_by_keyboard(page, demo, kind, ref):
    before = stored(demo, kind, ref)
    page.goto(demo.at(kind, ref))
    description = page.get_by_role("region", name="Description")

    button(page, "Edit the description").press("Enter")
    page.keyboard.type(" Never/saved")
    page.keyboard.press("Escape")
    expect(button(page, "Edit the description")).to_be_focused()
    expect(description).not_to_contain_text("Never")
    describe(page, description, f"{SCRIPT}\n{IMAGE}")
    expect(button(page, "Edit the description")).to_be_focused()
    expect(description).to_contain_text(f"{SCRIPT} {IMAGE}")

    button(page, "Add owner").press("Enter")
    page.keyboard.type("markting")
    expect(page.get_by_role("option", selected=True)).to_have_text("Create “markting”")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(button(page, "Add owner")).to_be_focused()
    add(page, page, "tag", IMAGE)
    expect(button(page, "Add tag")).to_be_focused()
    add(page, page, "term", "churn")
    expect(button(page, "Add term")).to_be_focused()
    expect(page.get_by_role("link", name=IMAGE)).to_be_visible()
    assert stored(demo, kind, ref) == {
        "description": f"{SCRIPT}\n{IMAGE}",
        "owners": before["owners"] | {"marketing"},
        "tags": before["tags"] | {IMAGE},
        "terms": before["terms"] | {"Churn"},
    }

    # In one go, so that each is asked for before the last has been answered.
    page.evaluate(
        "(names) => [...document.querySelectorAll('button')]"
        ".filter((each) => names.includes(each.ariaLabel)).forEach((each) => each.click())",
        ["Remove owner marketing", f"Remove tag {IMAGE}"],
    )
    button(page, "Remove term Churn").press("Enter")
    expect(button(page, "Add term")).to_be_focused()
    button(page, "Edit the description").click()
    button(page, "Use the source's").click()
    expect(button(page, "Edit the description")).to_be_focused()
    assert stored(demo, kind, ref) == before


def test_a_conflict_or_a_failure_keeps_what_was_typed(page, demo):
    ref = "marts.fct_orders"
    page.goto(demo.at("dataset", ref))
    description = page.get_by_role("region", name="Description")
    text = description.get_by_role("textbox")
    expect(description).to_be_visible()

    demo.query(ANNOTATE, edit={"ref": ref, "description": "Theirs"})
    describe(page, description, "Mine")
    expect(description.get_by_role("alert")).to_contain_text("It now says:Theirs")
    expect(text).to_have_value("Mine")

    # The tag's conflict teaches the page the new version, which must not let the open form overwrite unseen.
    demo.query(ANNOTATE, edit={"ref": ref, "description": "Theirs again", "addTags": ["theirs"]})
    add(page, page, "tag", "mine")
    tags = page.get_by_role("region", name="Tags")
    expect(tags.get_by_role("alert")).to_contain_text("“mine” was not added: someone else edited")
    expect(tags.get_by_role("link", name="theirs")).to_be_visible()
    expect(tags.get_by_role("combobox")).to_have_value("mine")
    page.keyboard.press("Enter")
    expect(tags.get_by_role("link", name="mine")).to_be_visible()
    button(page, "Save").click()
    expect(description.get_by_role("alert")).to_contain_text("Theirs again")
    assert stored(demo, "dataset", ref)["description"] == "Theirs again"

    page.route("**/graphql", lambda route: route.abort(), times=1)
    button(page, "Save").click()
    expect(description.get_by_role("alert")).to_have_text("Not saved. The server cannot be reached.")
    expect(text).to_have_value("Mine")
    button(page, "Save").click()
    expect(text).to_be_hidden()
    assert stored(demo, "dataset", ref)["description"] == "Mine"


def test_columns_are_edited_in_their_table(page, demo):
    fields = [{"name": f"field_{number:02}"} for number in range(99)]
    fields.append({"name": "copied", "upstream": ["raw.customers.email"]})
    put = "mutation ($input: [DatasetInput!]!) { putDatasets(input: $input) { changed } }"
    demo.query(put, input=[{"namespace": "bi://wide", "name": "wide_report", "columns": fields}])
    sent = []
    page.on("request", lambda request: sent.append(request.post_data or ""))
    page.goto(demo.at("dataset", "wide_report", tab="columns", column="copied"))

    row = column_row(page, "field_98")
    expect(button(row, "Add tag")).to_have_css("opacity", "0")
    row.hover()
    expect(button(row, "Add tag")).to_have_css("opacity", "1")
    assert not [body for body in sent if "Editable" in body or "Suggest" in body]

    copied = column_row(page, "copied")
    expect(copied.get_by_role("link", name=re.compile("^pii .*inferred$"))).to_have_css(
        "outline-style", "dashed"
    )
    button(copied, "Add term").click()
    page.keyboard.type("customer")
    last = copied.get_by_role("option").last
    expect(last).to_be_in_viewport(ratio=1)
    copied.get_by_role("option", selected=True).click()
    expect(copied.get_by_role("link", name="Customer", exact=True)).to_be_visible()
    button(copied, "Remove tag pii").press("Enter")
    expect(copied.get_by_text("Why inferred")).to_be_hidden()
    describe(page, copied, "An address")
    expect(button(copied, "Edit the description")).to_be_focused()
    expect(copied.get_by_text("Inherited from")).to_be_hidden()
    wanted = {"description": "An address", "tags": set(), "terms": {"Customer"}}
    assert stored(demo, "column", "wide_report.copied") == wanted


def test_controls_always_show_on_a_touch_screen(browser, demo):
    with browser.new_context(has_touch=True, is_mobile=True, viewport={"width": 400, "height": 800}) as phone:
        page = phone.new_page()
        page.goto(demo.at("dataset", "staging.customers", tab="columns"))
        for name in ("Edit the description", "Remove tag pii", "Add term"):
            expect(button(column_row(page, "email"), name)).to_have_css("opacity", "1")


def test_a_reader_gets_no_controls(page, site):
    site.query('mutation { putDatasets(input: [{namespace: "bi://x", name: "report"}]) { changed } }')
    site.query(ANNOTATE, edit={"ref": "report", "description": SCRIPT, "addOwners": ["finance"]})
    made = site.query("""mutation {
        createTokens(input: [{name: "admin", role: ADMIN}, {name: "reader", role: READER}]) { secret } }""")
    page.goto(site.at("dataset", "report"))
    page.get_by_label("Access token").fill(made["createTokens"][1]["secret"])
    page.keyboard.press("Enter")
    for title, text in [("Description", SCRIPT), ("Owners", "finance"), ("Tags", "No tags")]:
        region = page.get_by_role("region", name=title)
        expect(region).to_contain_text(text)
        expect(region.get_by_role("button")).to_have_count(0)
