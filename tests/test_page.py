"""The HTML report, used in Chromium as a reader uses it."""

import json
import re
import shutil
from collections.abc import Iterator
from itertools import pairwise

import pytest
from conftest import Sandbox
from playwright.sync_api import Browser, Page, expect, sync_playwright

PADDING = "\n" * 80
# With so many files, all start folded.
FILES = {f"half{n}.c": f"double half{n}(double x) {{ return x / 2; }}\n" for n in range(8)} | {
    "main.c": "double square(double x) { return x * x; } // <img src=x>\n"
    + PADDING
    + "double pole(float x) { return 1.0 / (x - 3.25); }\n"
    + "double inverse(int n) { return 1.0 / n; }\n"
    + "int whole(double x) { return (int)x; }\n"
    + PADDING,
}
DECISIONS = """int both(int a, int b) { return !(a > 0 && b > 0); }
int tied(int a, int b) { return (a > 0 && b > 0) || a > 0; }
"""


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    chromium = shutil.which("chromium")
    assert chromium, "cannot find chromium; run scripts/need-test-tools"
    # Playwright turns off the browser's own traffic, and its first-run pages.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser: Browser) -> Iterator[Page]:
    page = browser.new_page(viewport={"width": 700, "height": 800})
    errors: list[Exception] = []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert errors == []


@pytest.fixture(scope="module")
def address(sandbox: Sandbox) -> str:
    sandbox.run(FILES, "check", *FILES, "-o", "page.html")
    return (sandbox.folder / "page.html").as_uri()


@pytest.fixture(scope="module")
def finding(sandbox: Sandbox) -> str:
    """The id of the finding in `inverse`."""
    checks = json.loads(sandbox.run(FILES, "check", *FILES, "--format", "json"))["checks"]
    return next(str(it["id"]) for it in checks if it["function"] == "inverse" and it["verdict"] == "raises")


def expect_chosen(page: Page, function: str) -> None:
    """One card and one line are marked, and both are in sight."""
    for selector in (".card.current", ".line.current"):
        expect(page.locator(selector)).to_contain_text(function)
        expect(page.locator(selector)).to_be_in_viewport(ratio=0.9)


def expect_listed(page: Page, count: int) -> None:
    expect(page.locator(".card:visible")).to_have_count(count)
    expect(page.locator("output")).to_have_text(f"{count} of 13 operations")


def test_a_link_shows_its_finding_and_its_line_whatever_the_filter(page: Page, address: str, finding: str) -> None:
    page.goto(f"{address}#{finding}")
    expect_chosen(page, "inverse")
    page.get_by_label("Filter").fill("half")
    expect_listed(page, 8)
    expect(page).to_have_url(address)
    page.goto(f"{address}#{finding}")
    expect_chosen(page, "inverse")
    expect_listed(page, 13)


def test_only_the_chosen_line_stands_out(page: Page, address: str) -> None:
    page.goto(address)
    page.locator(".card.bad", has_text="pole").locator(".place").click()
    expect_chosen(page, "pole")
    lit = "all => all.filter(line => getComputedStyle(line).backgroundColor != 'rgba(0, 0, 0, 0)').length"
    assert page.locator(".line").evaluate_all(lit) == 1


def test_back_and_a_reload_keep_the_filter_and_the_open_files(page: Page, address: str) -> None:
    page.goto(address)
    page.get_by_label("Filter").fill("half")
    page.locator("summary", has_text="main.c").click()
    page.locator(".line", has_text="inverse").locator(".mark").click()
    expect_listed(page, 13)
    page.go_back()
    for _ in range(2):
        expect(page.get_by_label("Filter")).to_have_value("half")
        expect_listed(page, 8)
        expect(page.locator(".line", has_text="inverse")).to_be_visible()
        page.reload()
    page.go_forward()
    expect_chosen(page, "inverse")
    expect_listed(page, 13)


def test_the_keyboard_alone_filters_follows_links_and_copies(page: Page, address: str, finding: str) -> None:
    page.goto(address)
    expect_listed(page, 13)
    page.keyboard.press("/")
    page.keyboard.type("inverse")
    page.keyboard.press("Enter")
    expect_chosen(page, "inverse")
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".mark.current")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".card.current")).to_be_focused()
    for key in ("Tab", "Tab"):
        page.keyboard.press(key)
    expect(page.locator(":focus")).to_have_attribute("href", f"#{finding}")
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    assert page.evaluate("getSelection().toString()") == "inverse(n = 0)"


def test_j_and_k_step_through_the_list(page: Page, address: str) -> None:
    page.goto(address)
    expect_listed(page, 13)
    for key in "jjjk":
        page.keyboard.press(key)
    expect(page.locator(".card").nth(1)).to_have_class(re.compile("current"))


def test_the_header_the_list_and_the_files_count_the_same(page: Page, address: str) -> None:
    page.goto(address)
    shares = page.locator(".legend button").all()
    assert len(shares) >= 3
    for share in shares:
        count = int(share.locator("b").inner_text())
        share.click()
        expect_listed(page, count)
        in_files = page.locator("summary span", has_text=f" {share.get_attribute('data-category')}").locator("b")
        assert sum(map(int, in_files.all_inner_texts())) == count
    page.get_by_label("Verdict", exact=True).select_option("safe")
    expect(page.locator(".card:visible").first).to_contain_text("overflow proved safe")


def test_a_narrow_page_fits_and_shows_text_as_text(page: Page, address: str, finding: str) -> None:
    page.goto(f"{address}#{finding}")
    expect_chosen(page, "inverse")
    too_wide = "all => all.filter(it => it.scrollWidth > it.clientWidth).length"
    assert page.locator("html, header, main > section").evaluate_all(too_wide) == 0
    text = page.locator("body").inner_text()
    assert "// <img src=x>" in text and "a conversion to an integer" in text
    assert "`" not in text and "(integer)" not in text


def test_a_picture_shows_one_failing_value_and_has_readable_axes(page: Page, address: str) -> None:
    page.goto(address)
    figure = page.locator("figure", has_text="pole")
    expect(figure).to_contain_text("divide-by-zero at x = 3.25")
    expect(figure.locator(".fails")).to_have_css("stroke-width", "3px")
    ticks = figure.locator(".ticks span").evaluate_all("all => all.map(it => it.getBoundingClientRect().toJSON())")
    assert len(ticks) == 7 and all(tick["height"] >= 13 for tick in ticks)
    assert all(left["right"] < right["left"] for left, right in pairwise(ticks))


def test_a_card_of_mcdc_says_what_each_test_shows_or_why_there_is_none(page: Page, sandbox: Sandbox) -> None:
    sandbox.run({"logic.c": DECISIONS}, "cover", "logic.c", "--criterion", "mcdc", "-o", "cover.html")
    page.goto((sandbox.folder / "cover.html").as_uri())
    covered = page.locator(".card", has_text="in both").filter(has_text="b > 0 alone")
    sides = r"makes the condition true:both\(.*, b = [1-9].*makes the condition false:both\(.*, b = [-0]"
    expect(covered).to_contain_text(re.compile(sides))
    infeasible = page.locator(".card", has_text="in tied").filter(has_text="b > 0 alone")
    expect(infeasible).to_contain_text("a > 0 is true and b > 0 is false and a > 0 is false")
    assert "`" not in page.locator("body").inner_text()
