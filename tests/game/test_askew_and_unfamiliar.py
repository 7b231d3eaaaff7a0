"""A burn that lies out of place, and one whose design is not learnt."""

from tests.support import CLEAR
from zotak_pi.console.screens.prompts import prompt_in_words


def test_a_burn_that_is_out_of_place_is_laid_and_must_be_straightened(table):
    view = table.steps("deal; flop; box2 askew").view
    assert (view.phase, view.holds, view.calls) == ("turn", (), ())
    assert prompt_in_words(view)[0] == "Straighten the card in box 2"
    assert table.steps("restart; box2 9h").view.prompt == "third_burn"


def test_a_burn_that_is_straightened_after_end_needs_no_supervisor(table):
    view = table.steps("deal; flop; box2 9h; box3 askew; end").view
    assert (view.prompt, view.prompt_box) == ("straighten", "box3")
    assert (table.steps("box3 Kc").results[0]["burns"], table.holds) == (["9h", "Kc"], [])


def test_an_unfamiliar_design_is_paid_noted_and_explained_only_after_end(table):
    advice = prompt_in_words(table.steps("deal; flop; box2 9h unfamiliar; box3 Kc").view)[1]
    assert "learn" not in advice
    (result,) = table.steps("end").results
    assert (result["outcome"], result["irregularities"]) == ("resolved", ["unfamiliar_design"])
    assert "learn" in prompt_in_words(table.steps(CLEAR).view)[1]
    assert "learn" not in prompt_in_words(table.steps("deal; noflop").view)[1]


def test_a_void_does_not_tell_that_a_burn_was_unfamiliar(table):
    table.steps("deal; flop; box2 9h unfamiliar; void misdeal")
    assert table.results[0]["irregularities"] == []
