"""The real photographs, by source and kind."""

from collections import Counter

from tests.benchmarks.figures import Figure
from tests.support import SHARED
from tests.vision.photographs import read_photographs, worst_rank
from zotak_pi.vision.picture_files import load_picture
from zotak_pi.vision.recogniser import Recogniser


def measure():
    recogniser = Recogniser()
    for folder in ("cards", "decks"):
        results = read_photographs(recogniser, SHARED / folder)
        counts = Counter(each.group for each in results)
        read = Counter(each.group for each in results if each.reading.card)
        for group, count in sorted(counts.items()):
            yield Figure(f"{folder}, {group}: read, of {count}", read[group])
        casino = [each for each in results if each.is_casino_style]
        unread = sum(not each.is_right for each in casino)
        yield Figure(
            f"{folder}: casino-style unread, of {len(casino)}", unread, int(len(casino) * 0.003)
        )
        rank, share = worst_rank(casino)
        yield Figure(f"{folder}: % unread of the worst rank, {rank}", 100 * (1 - share), 2)
        yield Figure(f"{folder}: cards read as empty", sum(each.is_missed for each in results), 0)
        yield Figure(f"{folder}: wrong", sum(each.is_wrong for each in results), 0)

    for folder in ("hard/clutter", "hard/heap"):
        paths = sorted((SHARED / folder).glob("*.jpg"))
        labels = [path.name.partition("_")[0] for path in paths]
        names = [str(recogniser.read(load_picture(path)).card or "none") for path in paths]
        errors = [name for name, label in zip(names, labels, strict=True) if name != label]
        unread = errors.count("none")
        yield Figure(f"{folder}: unread, of {len(paths)}", unread, len(paths) // 20)
        yield Figure(f"{folder}: wrong", len(errors) - unread, 0)
