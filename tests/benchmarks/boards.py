"""Still pictures of boards: photographs, and generated ones whose cards lie untidily."""

from random import Random

from models.generator.materials import load_materials
from models.generator.scenes import draw_faces
from models.generator.subjects import BACK, true_card
from models.generator.untidy_boards import draw_untidy_board
from tests.benchmarks.figures import Figure
from tests.support import SHARED
from tests.vision.boards import Result, read_boards
from zotak_pi.game.cards import DECK
from zotak_pi.vision.board.reader import BoardReader
from zotak_pi.vision.recogniser import Recogniser


def untidy_boards(decks=60, boards_a_deck=4):
    """Each picture, with the names of its face-up cards from left to right."""
    materials = load_materials(held_out=True)
    for seed in range(decks):
        rng = Random(f"untidy {seed}")
        cards = rng.sample(DECK, 9)
        subjects = [*map(true_card, cards), BACK]
        names = dict(zip(subjects, map(str, cards), strict=False))
        *faces, back = zip(subjects, draw_faces(rng, materials, subjects), strict=True)
        for _ in range(boards_a_deck):
            scene = draw_untidy_board(rng, materials, rng.sample(faces, 5), back)
            laid = zip(scene.subjects, scene.quads, strict=False)
            laid = sorted(laid, key=lambda each: each[1][:, 0].mean())
            yield scene.picture, [names[subject] for subject, _ in laid if subject in names]


def measure():
    recogniser = Recogniser()
    for in_regions, how in ((True, "with strays outside a region"), (False, "as they are")):
        results = read_boards(recogniser, SHARED / "boards", in_regions=in_regions)
        miscounted = sum(len(each.cards) != len(each.labels) for each in results)
        cards = sum(len(each.labels) for each in results)
        yield Figure(f"{how}: miscounted, of {len(results)}", miscounted, 0)
        unnamed = cards - sum(each.named for each in results)
        yield Figure(f"{how}: not named, of {cards}", unnamed, cards // 20)
        yield Figure(f"{how}: named wrongly", sum(each.wrong for each in results), 0)

    reader, boards = BoardReader(recogniser), list(untidy_boards())
    for in_region, how in ((True, "untidy, as a region"), (False, "untidy, as a whole picture")):
        results = [
            Result.of("", labels, reader.read(picture, in_region=in_region))
            for picture, labels in boards
        ]
        errors = [len(each.cards) - len(each.labels) for each in results]
        yield Figure(f"{how}: counted rightly, of {len(results)}", errors.count(0))
        yield Figure(f"{how}: too many counted", sum(error > 0 for error in errors))
        named = [name in each.labels for each in results for name in each.cards if name]
        yield Figure(f"{how}: named, of {sum(len(each.labels) for each in results)}", sum(named))
        yield Figure(f"{how}: named as a card that is not there", named.count(False), 0)
