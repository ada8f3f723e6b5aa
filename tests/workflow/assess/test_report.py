"""The report in a real browser, and what notebooks show."""

import os
import shutil
from pathlib import Path

import geopandas as gpd
import pytest
from playwright.sync_api import sync_playwright

import geo_rough as gr

from ...makers import SAMPLES

MARKUP = "</script><img src=x onerror=\"document.title='run'\"> $^$ & <b>"


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        installed = path or Path(playwright.chromium.executable_path).exists()
        if not installed and not os.environ.get("REQUIRE_BROWSER"):
            pytest.skip("needs chromium on the PATH, or `playwright install chromium`")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture(scope="module")
def parcels():
    frame = gpd.read_file(SAMPLES / "parcels.gpkg").replace({"land_use": {"forest": MARKUP}})
    return frame, "land_use", [gr.Distance(MARKUP, SAMPLES / "roads.gpkg"), gr.Area()]


def test_the_report_in_chromium(browser, parcels):
    assessment = gr.assess(*parcels, report="report.html", sweep=True, score="built")
    page = browser.new_page(offline=True)
    requests = []
    errors = []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", errors.append)
    address = Path("report.html").resolve().as_uri()
    page.goto(address)
    assert [url for url in requests if not url.startswith("data:")] == [address]
    text = page.inner_text("body")
    assert MARKUP in text
    assert f"{assessment.overall_accuracy:.1%}" in text
    assert all(f"{region['accuracy']:.1%}" in text for region in assessment.regions[:2])
    assert page.title() != "run"
    assert (
        page.evaluate("[...document.images].map(image => image.naturalWidth > 100)") == [True] * 5
    )

    rules = gr.fit(*parcels).rules
    rows = page.locator("table.rules tbody tr:visible")
    assert rows.count() == len(rules)
    page.locator("table.rules th", has_text="support").click()
    headings = page.locator("table.rules th").all_text_contents()
    column = [heading.lower() for heading in headings].index("support")
    supports = [int(row.locator("td").nth(column).inner_text()) for row in rows.all()]
    assert supports == sorted(rule.support for rule in rules)
    page.fill("#filter", "BUILT")
    assert rows.count() == sum(rule.named == rules.classes.index("built") for rule in rules) > 0
    page.emulate_media(media="print")
    assert not page.is_visible("#filter")
    assert not errors


def test_notebook_tables_show_markup_as_text(browser, parcels):
    page = browser.new_page(offline=True)
    frame, target, attributes = parcels
    table = gr.table(frame[::-1], target, attributes)
    for shown in (table, gr.fit(*parcels).rules, gr.assess(*parcels)):
        page.set_content(shown._repr_html_())
        assert MARKUP.split('"')[0] in page.inner_text("body")
        assert page.locator("img").count() == 0
