from random import Random

import cv2
import numpy as np
import pytest

from tests.footage import picture_of, picture_of_a_back, picture_of_a_rune
from tests.variations import varied
from zotak_pi.game.cards import DECK, Card
from zotak_pi.vision.classify import Verdict, unsure, weigh_with_face
from zotak_pi.vision.geometry import UNIT_SQUARE
from zotak_pi.vision.images import Photo
from zotak_pi.vision.picture_files import load_picture
from zotak_pi.vision.recogniser import Recogniser
from zotak_pi.vision.templates.lesson import Lesson, Sample
from zotak_pi.vision.templates.matching import Match, TemplateSet

NINE, KING = Card.parse("9h"), Card.parse("Kc")


@pytest.fixture(scope="module")
def studies(recogniser):
    return {card: recogniser.read(picture_of(str(card))).study for card in DECK}


@pytest.fixture(scope="module")
def runes(recogniser):
    return {card: recogniser.read(picture_of_a_rune(str(card))).study for card in DECK}


def lesson_of(*specimens):
    lesson = Lesson()
    for specimen in specimens:
        lesson.add(specimen)
    return lesson


def torn_between(study, *names):
    """A picture that the networks cannot read, beyond that it is one of these."""
    specimen = Sample(" or ".join(names), study)
    specimen.read = None
    specimen.surprises = {card: 1 if str(card) in names else 30 for card in DECK}
    return specimen


def sources(solution):
    return {str(card): specimen.source for card, specimen in solution.known.items()}


def test_a_deck_is_learnt_in_any_order_with_repeats_and_a_back(studies, recogniser):
    cards = Random(1).sample([*DECK, *DECK[:5]], 57)
    back = Sample("back", recogniser.read(picture_of_a_back()).study)
    solution = lesson_of(back, *(Sample(str(card), studies[card]) for card in cards)).solve()
    assert (sources(solution), solution.doubts) == ({str(card): str(card) for card in DECK}, [])


def test_a_card_that_cannot_be_read_is_known_by_elimination(studies):
    unread = {"Qs": ("Qs", "Qc"), "Qh": ("Qh", "Qs")}
    specimens = [
        torn_between(study, *unread[str(card)]) if str(card) in unread else Sample("", study)
        for card, study in studies.items()
    ]
    solution = lesson_of(*specimens).solve()
    assert (sources(solution)["Qs"], sources(solution)["Qh"]) == ("Qs or Qc", "Qh or Qs")
    assert not solution.doubts


def test_two_that_could_change_places_are_asked_about_and_one_answer_settles_both(studies):
    queens = [Card.parse("Qs"), Card.parse("Qc")]
    lesson = lesson_of(
        *(
            torn_between(each, "Qs", "Qc") if card in queens else Sample("", each)
            for card, each in studies.items()
        )
    )
    first, _ = lesson.solve().doubts
    first.specimen.answer(queens[1])
    assert not lesson.solve().doubts and not lesson.solve().missing


def test_elimination_does_not_work_in_part_of_a_deck(studies):
    lesson = lesson_of(Sample("", studies[NINE]), torn_between(studies[KING], "Kc", "9h"))
    assert [doubt.guess for doubt in lesson.solve().doubts] == [KING]


def test_a_stranger_is_not_given_the_place_of_a_missing_card(studies, recogniser):
    back = Sample("back", recogniser.read(picture_of_a_back()).study)
    lesson = lesson_of(back, *(Sample("", studies[card]) for card in DECK[1:]))
    assert [doubt.specimen for doubt in lesson.solve().doubts] == [back]
    back.answer(None)
    assert (lesson.solve().doubts, lesson.solve().missing) == ([], [DECK[0]])


def test_a_joker_that_is_a_little_like_the_missing_card_is_asked_about(studies):
    joker = torn_between(studies[KING])
    joker.surprises[KING] = 2
    lesson = lesson_of(joker, *(Sample("", studies[card]) for card in DECK if card != KING))
    assert [doubt.specimen for doubt in lesson.solve().doubts] == [joker]


def test_a_wrong_label_is_caught_where_the_networks_can_read(studies):
    (doubt,) = lesson_of(Sample("x.jpg", studies[NINE], KING)).solve().doubts
    assert doubt.reason == "it is labelled Kc, but reads as 9h"


def test_a_label_that_the_networks_object_to_stands_only_if_a_person_confirms_it(studies):
    unread = torn_between(studies[KING], "Kc", "Ks")
    unread.label = Card.parse("2d")
    lesson = lesson_of(unread, *(Sample("", studies[card]) for card in DECK[:5]))
    assert [doubt.specimen for doubt in lesson.solve().doubts] == [unread]
    unread.answer(Card.parse("2d"))
    assert not lesson.solve().doubts


def test_a_back_that_is_labelled_as_a_card_is_caught(studies, recogniser):
    back = Sample("back", recogniser.read(picture_of_a_back()).study, KING)
    lesson = lesson_of(back, *(Sample("", studies[card]) for card in DECK[:5]))
    assert [doubt.specimen for doubt in lesson.solve().doubts] == [back]


def test_two_cards_under_one_label_are_caught_in_any_design(runes):
    specimens = [Sample(str(card), runes[card], NINE if card == KING else card) for card in DECK]
    (doubt,) = lesson_of(*specimens).solve().doubts
    assert "9h" in doubt.reason and doubt.specimen.source in ("9h", "Kc")


def test_one_card_under_two_labels_is_caught_in_any_design(runes):
    specimens = [Sample(str(card), runes[NINE if card == KING else card], card) for card in DECK]
    assert {doubt.specimen.source for doubt in lesson_of(*specimens).solve().doubts} == {"9h", "Kc"}


def test_a_card_counts_only_once_it_has_shown_alike_twice_running(studies):
    lesson = Lesson()
    for card in (NINE, KING, None, KING, KING, KING):
        lesson.glimpse(card and Sample(str(card), studies[card]))
    assert [specimen.source for specimen in lesson.specimens] == ["Kc"]


def test_a_design_that_the_networks_cannot_read_is_read_once_learnt(runes):
    assert not any(study.card for study in runes.values())
    solution = lesson_of(*(Sample("", study, card) for card, study in runes.items())).solve()
    recogniser, rng = Recogniser(TemplateSet(solution.faces.items())), np.random.default_rng(1)
    cv2.setRNGSeed(1)
    reads = [recogniser.read(varied(picture_of_a_rune(str(card)), rng)).card for card in DECK]
    assert all(read in (card, None) for read, card in zip(reads, DECK, strict=True))
    assert reads.count(None) <= 2 and not solution.doubts
    for stranger in (picture_of("9h"), picture_of_a_back(), picture_of_a_rune("joker")):
        assert recogniser.read(stranger).sight == "unidentified"


def test_a_card_that_was_not_learnt_is_not_taken_for_its_neighbour(studies):
    learnt = {
        card: study.face
        for card, study in studies.items()
        if card.rank in "29" and card.suit != "d"
    }
    recogniser = Recogniser(TemplateSet(learnt.items()))
    assert [recogniser.read(picture_of(name)).card for name in ("9h", "9d", "8h", "3s")] == [
        NINE,
        None,
        None,
        None,
    ]


@pytest.mark.parametrize("deck", ["polish", "continental"])
def test_a_deck_learnt_from_one_shoot_reads_its_others(shared, deck):
    recogniser, folder = Recogniser(), shared / "decks" / deck
    lesson = lesson_of(
        *(
            Sample("", recogniser.read(load_picture(path)).study, Card.parse(path.name[:2]))
            for path in (folder / "1").iterdir()
        )
    )
    recogniser.learnt = TemplateSet(lesson.solve().faces.items())
    others = sorted(folder.glob("[234]/*"))
    assert [str(recogniser.read(load_picture(path)).card) for path in others] == [
        path.name[:2] for path in others
    ]


@pytest.mark.parametrize(
    ("general", "chance", "misfits", "lead", "named"),
    [
        (NINE, 1, (0.2, 0.04), 0, NINE),
        (NINE, 1, (0.07, 0.07), 9, None),
        (None, 0.1, (0.01, 0.2), 9, None),
        (KING, 0, (0.01, 0.01), 9, None),
        (NINE, 1, (0.3, 0.01), 9, None),
        (NINE, 1, (0.01, 0.3), 9, None),
        (None, 0.9, (0.1, 0.04), 1.2, NINE),
        (None, 0.9, (0.01, 0.01), 0.5, None),
        (None, 0.1, (0.01, 0.01), 1.2, None),
        (None, 0.1, (0.1, 0.01), 9, None),
        (None, 0, (0.04, 0.04), 3, NINE),
    ],
)
def test_the_less_the_networks_back_a_face_the_better_it_must_fit(
    general, chance, misfits, lead, named
):
    verdict = Verdict(general, 0.9999, "") if general else unsure("")
    assert weigh_with_face(verdict, Match(NINE, *misfits, lead), chance).card == named


def test_a_bowed_face_need_only_fit_fairly_but_not_for_an_ace():
    def named(card, misfit):
        match = Match(card, 0.07, misfit, 0, is_bowed=True)
        return weigh_with_face(Verdict(card, 0.9999, ""), match, 1).card

    assert (named(NINE, 0.1), named(NINE, 0.12), named(Card.parse("Ah"), 0.1)) == (NINE, None, None)
    assert [bool(named(Card.parse("Ah"), misfit)) for misfit in (0.03, 0.045)] == [True, False]


def test_print_at_the_very_edge_of_an_outline_is_still_learnt(recogniser):
    picture = np.full((324, 260, 3), 255, np.uint8)
    picture[50:80, 70:90] = 0
    quad = np.float32(UNIT_SQUARE * (160, 224) + 50)
    study = recogniser.read_card(Photo(picture), quad).study
    learnt, seen = (face.marks[3:6, :, 0].min() for face in (Sample("", study).face, study.face))
    assert learnt < -0.2 < seen


def test_a_face_that_speaks_alone_is_as_confident_as_it_fits():
    match = Match(NINE, 0.04, 0.01, 9)
    assert weigh_with_face(unsure(""), match, 0).confidence == pytest.approx(0.96)
    assert weigh_with_face(Verdict(NINE, 0.999, ""), match, 1).confidence == 0.999
