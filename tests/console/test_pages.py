import pytest
from playwright.sync_api import expect

from tests import oracle
from tests.console.browser import chromium, give_order, log_in
from zotak_pi.config.calibration import framings

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, pit):
    context, trouble = browser.new_context(viewport={"width": 800, "height": 480}), []
    context.on("weberror", lambda error: trouble.append(error.error))
    context.on(
        "request",
        lambda request: (
            request.url.startswith((pit.address, "data:")) or trouble.append(request.url)
        ),
    )

    def open_page(name):
        page = context.new_page()
        page.goto(f"{pit.address}/{name}")
        expect(page.get_by_text("SIMULATED")).to_be_visible()
        return page

    yield open_page
    context.close()
    assert not trouble


def test_a_hand_is_played_held_resumed_and_corrected(pit, visit):
    dealer, display, supervisor = map(visit, ("dealer", "display", "supervisor"))

    def press(name, then):
        dealer.get_by_role("button", name=name, exact=True).click()
        expect(dealer.locator("#prompt")).to_contain_text(then)

    expect(display.locator("#betting")).to_have_text("Place your bets")
    expect(display.locator("#limits")).to_contain_text("£50")
    press("Deal", "Press Flop")
    expect(display.locator("#betting")).to_have_text("No more bets")
    press("Flop", "Second burn")
    press("Lay in box 2", "Third burn")
    press("Deal", "Hand held")
    log_in(supervisor, pit.demo.secret)
    expect(supervisor.locator("#holds")).to_contain_text("Deal was pressed out of turn")
    expect(supervisor.locator("#actions button:enabled")).to_have_text(["Resume", "Void"])
    give_order(supervisor, "Resume", "<b>a slip</b>")
    expect(dealer.locator("#prompt")).to_contain_text("Third burn")
    press("Lay in box 3", "Hold End")
    assert dealer.locator(".card").count() == display.locator(".card").count() == 0
    press("End", "Clear both boxes")
    winners = len(oracle.winners(*pit.view.recent[0].result.burns))
    expect(dealer.locator("#burns .card")).to_have_count(2)
    expect(dealer.locator("#winners li")).to_have_count(winners)
    expect(display.locator(".win")).to_have_count(winners)

    expect(supervisor.locator("#history button")).to_contain_text("=")
    supervisor.locator("#history button").click()
    expect(supervisor.locator("#hand img")).to_have_count(2)
    expect(supervisor.locator("#hand")).to_contain_text("by demo: <b>a slip</b>")
    give_order(supervisor, "Correct", "misread", second="2s", third="2c")
    expect(display.locator(".win span")).to_have_text(
        ["Pair of 2s", "Total 4, 5, 6, 8 or 10", "Both black", "Same colour"]
    )
    expect(dealer.locator("#verdict")).to_contain_text("Corrected")


def test_a_box_is_calibrated_on_a_closed_table(pit, visit):
    page = visit("supervisor")
    log_in(page, pit.demo.secret)
    give_order(page, "Close table", "set-up")
    pit.until(lambda view: view.phase == "closed")
    pit.lay(3, "Qs")
    expect(page.locator("#looks")).to_contain_text("Reads Q♠")
    expect(page.locator("#looks")).to_contain_text("Focus: Good")
    page.get_by_role("button", name="Calibrate box 3").click()
    expect(page.locator("#looks")).to_contain_text("Calibrated")
    assert framings(pit.demo.config)["box3"].region.card_size == pytest.approx(300 / 480, rel=0.05)
    give_order(page, "Open table", "done")
    expect(page.locator("#setup")).to_be_hidden()


def test_every_page_says_when_it_loses_the_table(pit, visit):
    pages = [visit(name) for name in ("dealer", "display", "supervisor")]
    pit.demo.daemon.stopping.set()
    for page in pages:
        expect(page.get_by_text("No connection to the table")).to_be_visible()
