import pytest
from playwright.sync_api import expect

from tests import oracle
from tests.console.browser import chromium, give_order, log_in
from tests.footage import picture_of, picture_of_a_rune
from tests.support import data_of, json_lines, zotak
from zotak_pi.config.calibration import framings
from zotak_pi.game.cards import DECK
from zotak_pi.vision.lesson import Specimen
from zotak_pi.vision.recogniser import Recogniser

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
    page.get_by_role("button", name="Learn empty box 3").click()
    expect(page.locator("#looks")).to_contain_text("lift it first")
    pit.lay(3, None)
    page.get_by_role("button", name="Learn empty box 3").click()
    expect(page.locator("#looks")).to_contain_text("The empty box is learnt")
    assert framings(pit.demo.config)["box3"].empty.shape == (48, 48, 3)
    give_order(page, "Open table", "done")
    expect(page.locator("#setup")).to_be_hidden()


def test_every_page_says_when_it_loses_the_table(pit, visit):
    pages = [visit(name) for name in ("dealer", "display", "supervisor")]
    pit.demo.daemon.stopping.set()
    for page in pages:
        expect(page.get_by_text("No connection to the table")).to_be_visible()


def test_a_deck_is_learnt_as_its_cards_are_laid(pit, visit):
    page = visit("supervisor")
    log_in(page, pit.demo.secret)
    give_order(page, "Close table", "a new deck")
    expect(page.locator("#learnt")).to_contain_text("No deck is learnt")
    page.get_by_role("button", name="Learn a deck").click()
    pit.lay(2, "Qs")
    expect(page.locator("#grid .known")).to_have_text(["Q♠"])
    expect(page.get_by_role("button", name="Save the deck")).to_be_disabled()

    # To slide them all into the box would take a minute, so the lesson is handed most of them.
    lessons, recogniser = pit.demo.daemon.api.lessons, Recogniser()
    pictures = [picture_of(str(card)) for card in DECK if str(card) not in ("Qs", "2d", "3d")]
    for picture in [*pictures, picture_of_a_rune("2d")]:
        lessons._lesson.add(Specimen("card", recogniser.read(picture).study))
    pit.lay(2, None)
    pit.lay(2, "3d")
    page.get_by_label("Which card is this?").select_option("2d")
    expect(page.locator("#grid .known")).to_have_count(52)
    page.get_by_label("Call this deck").fill("house")
    page.get_by_role("button", name="Save the deck").click()
    expect(page.locator("#learnt")).to_contain_text("Learnt: house")
    events = json_lines(zotak("export", "--state", pit.state).stdout)
    assert list(data_of(events, "table.decks")[0]["decks"]) == ["house"]
    assert pit.demo.daemon.sensors.cameras[0].recogniser.learnt
