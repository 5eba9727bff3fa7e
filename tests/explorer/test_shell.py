"""What every view shares: the files' headers, signing in, the theme, the menu and failures."""

import re
from pathlib import Path

from playwright.sync_api import expect

import catalog
from catalog.api.explorer import CONTENT_SECURITY_POLICY
from tests.access.calling import CREATE, REVOKE

WEB = Path(catalog.__file__).parent / "web"


def menu(page):
    return page.get_by_role("navigation", name="Main")


def test_files_are_served_under_the_policy_and_cached_by_content(demo):
    index, module = demo.http.get("/"), demo.http.get("/explorer/main.js")
    assert index.headers["Content-Security-Policy"] == CONTENT_SECURITY_POLICY
    assert "unsafe" not in CONTENT_SECURITY_POLICY
    assert module.headers["Content-Type"].startswith("text/javascript")
    again = demo.http.get("/explorer/main.js", headers={"If-None-Match": module.headers["ETag"]})
    assert (again.status_code, again.content) == (304, b"")
    for absent in ("types.d.ts", "nothing.js", "%2e%2e/client.py", "core"):
        assert demo.http.get(f"/explorer/{absent}").status_code == 404


def test_a_share_is_never_rounded_to_all_or_none(page, demo):
    page.goto(demo.at("tag"))
    shown = page.evaluate(
        "async (shares) => shares.map((await import('./explorer/core/format.js')).percent)",
        [0, 0.0004, 0.4567, 0.9996, 1],
    )
    assert shown == ["0%", "<0.1%", "45.7%", ">99.9%", "100%"]


def test_the_browser_refuses_to_turn_text_into_markup(page, demo):
    # Another page of the context, whose console error is not held against the test.
    other = page.context.new_page()
    other.goto(demo.at())
    attempt = "() => { try { document.body.innerHTML = '<b>x</b>' } catch (error) { return error.name } }"
    assert other.evaluate(attempt) == "TypeError"


def test_only_one_module_talks_to_the_server():
    callers = [path.name for path in WEB.rglob("*.js") if re.search(r"\bfetch\(", path.read_text())]
    assert callers == ["api.js"]


def test_every_view_of_the_menu_fits_a_narrow_window_and_shows_its_query(page, demo):
    page.set_viewport_size({"width": 400, "height": 800})
    page.goto(demo.at())
    opener = page.get_by_role("button", name="Menu")
    opener.click()
    labels = menu(page).locator("section a").all_inner_texts()
    assert len(labels) > 10
    for label in labels:
        if not menu(page).is_visible():
            opener.click()
        link = menu(page).locator("section").get_by_text(label, exact=True)
        link.click()
        expect(menu(page)).to_be_hidden()
        expect(page.locator("#menu [aria-current]")).to_have_text(label)
        expect(page.locator("main")).to_have_attribute("aria-busy", "false")
        expect(page.locator(".loading")).to_have_count(0)
        expect(page.get_by_role("alert").filter(has_text=re.compile(r"\S"))).to_have_count(0)
        assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth"), label
        if label != "GraphQL console":
            expect(page.get_by_role("link", name="Show the query")).to_be_visible()


def test_the_theme_follows_the_system_until_it_is_switched(page, demo):
    page.emulate_media(color_scheme="dark")
    page.goto(demo.at("nowhere"))
    expect(page.get_by_text("There is no such page")).to_be_visible()
    expect(page.locator("body")).to_have_css("background-color", "rgb(15, 17, 23)")
    page.get_by_role("button", name="Switch between light and dark").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(246, 247, 249)")


def test_a_failure_is_shown_and_can_be_tried_again(page, demo):
    page.goto(demo.at("nowhere"))
    expect(menu(page)).to_be_visible()
    page.route("**/graphql", lambda route: route.abort())
    page.goto(demo.at("dataset", "daily_sales"))
    expect(page.get_by_role("alert")).to_contain_text("The server cannot be reached.")
    page.unroute("**/graphql")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("daily_sales")


def test_a_busy_server_is_asked_again(page, demo):
    page.goto(demo.at("nowhere"))
    expect(menu(page)).to_be_visible()

    def outcome(statuses, query, wait="0"):
        """The code that comes of it, and how many refusals were not needed."""
        left = list(statuses)

        def answer(route):
            if not (left and "__typename }" in route.request.post_data):
                return route.continue_()
            errors = [{"message": "Busy.", "extensions": {"code": "BUSY"}}]
            return route.fulfill(status=left.pop(0), headers={"Retry-After": wait}, json={"errors": errors})

        page.route("**/graphql", answer)
        reply = page.evaluate(
            "async (query) => (await import('./explorer/core/api.js')).post({ query })", query
        )
        page.unroute("**/graphql")
        return "refused" if "errors" in reply else "answered", len(left)

    assert outcome([503, 429, 429], "{ __typename }") == ("answered", 0)
    assert outcome([429] * 9, "{ __typename }") == ("refused", 3)
    assert outcome([503] * 9, "{ __typename }") == ("refused", 6)
    assert outcome([429, 429], "{ __typename }", wait="3600") == ("refused", 1)
    assert outcome([429, 503, 503], "mutation { __typename }") == ("refused", 1)


def test_signing_in_and_out_keeps_the_address(page, site):
    wanted = [{"name": "ops", "role": "ADMIN"}, {"name": "analyst", "role": "READER"}]
    admin, reader = (each["secret"] for each in site.query(CREATE, input=wanted)["createTokens"])

    def sign_in(token):
        page.get_by_label("Access token").fill(token)
        page.keyboard.press("Enter")

    page.goto(site.at("tag"))
    sign_in("lct_wrong")
    expect(page.get_by_role("alert")).to_be_visible()
    sign_in(admin)
    expect(menu(page)).to_contain_text("Admin")
    expect(menu(page).get_by_role("link", name="Tags")).to_have_attribute("aria-current", "page")
    assert admin not in page.url + page.content()
    assert page.evaluate("() => localStorage.length") == 0

    page.get_by_role("button", name="Sign out").click()
    sign_in(reader)
    expect(menu(page)).to_contain_text("analyst")
    site.http.headers["Authorization"] = f"Bearer {admin}"
    site.query(REVOKE, input=[{"name": "analyst"}])
    menu(page).get_by_role("link", name="Owners").click()
    expect(page.get_by_role("heading", name="Sign in to the catalog")).to_be_visible()
