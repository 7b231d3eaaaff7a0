"""What each picture or clip is said to show: by a CSV file, by its own name, or by its folder's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from zotak_pi.errors import BadValueError, ZotakError
from zotak_pi.evaluation.recordings import MEDIA_SUFFIXES, find_files
from zotak_pi.files import read_rows
from zotak_pi.game.cards import RANKS, Card

NO_CARD = "none"
NOT_MEDIA = "it is not a picture or a video of a known kind"
NO_CARD_WORDS = (NO_CARD, "empty", "back", "joker")
RANK_WORDS = "ace two three four five six seven eight nine ten jack queen king"
RANK_OF_WORD = dict(zip(RANK_WORDS.split(), RANKS, strict=True))
IN_WORDS = re.compile(
    rf"\b({'|'.join(RANK_OF_WORD)}|10|[2-9atjqk]) (?:of )?(club|diamond|heart|spade)s?\d*\b"
)
IN_SHORT = re.compile(r"\b(10|[2-9atjqk])([cdhs])\b")


@dataclass(frozen=True)
class Labelled:
    path: Path
    label: str | None
    source: str


def from_csv(path: Path) -> Iterator[Labelled]:
    """Columns `file` and `label`, and optionally `source`. Files are relative to the CSV."""
    for number, row in read_rows(path, ("file", "label")):
        labels = labels_in(row["label"])
        if len(labels) != 1 or not row["file"]:
            advice = (
                f"each row needs a file, and a label that is one card, such as 9h, or {NO_CARD}"
            )
            raise BadValueError(f"{path}, line {number}: {advice}")
        file = Path(row["file"].replace("\\", "/"))
        yield Labelled(
            path.parent / file, labels.pop(), row.get("source") or _source(path.parent, file)
        )


def from_names(root: Path) -> Iterator[Labelled]:
    for path in find_files([root], MEDIA_SUFFIXES):
        # Folders above the one that was named are no part of the data set.
        inside = path.relative_to(root) if root.is_dir() else Path(path.name)
        folder = path.absolute().parent.name
        labels = labels_in(path.stem) | labels_in(folder, whole=True)
        yield Labelled(
            path,
            labels.pop() if len(labels) == 1 else None,
            _source(root if root.is_dir() else root.parent, inside),
        )


def find_labelled(path: Path) -> Iterator[Labelled]:
    if not path.exists():
        raise ZotakError(f"{path} does not exist: check the path")
    listing = path / "labels.csv" if path.is_dir() else path
    is_listed = listing.suffix.lower() in (".csv", ".tsv") and listing.exists()
    return from_csv(listing) if is_listed else from_names(path)


def list_set(paths: list[Path]) -> tuple[list[Labelled], list[Path]]:
    """Every picture and clip, labelled or not, and then every other file."""
    media = [each for path in paths for each in find_labelled(path)]
    known = {each.path for each in media} | {path / "labels.csv" for path in paths}
    others = []
    for path in find_files(filter(Path.is_dir, paths), ("",)):
        if path not in known and path.name.lower().endswith(MEDIA_SUFFIXES):
            media.append(Labelled(path, None, ""))
        elif path not in known:
            others.append(path)
    if not media:
        raise ZotakError("there is no picture or video there: check the path")
    return media, others


def labels_in(text: str, *, whole: bool = False) -> set[str]:
    """The labels that a name holds, or with `whole`, the one that it is.

    >>> labels_in("IMG_12 Queen-of-Hearts"), labels_in("10D_003"), labels_in("ads")
    ({'Qh'}, {'Td'}, set())
    """
    words = " ".join(re.findall(r"[^\W_]+", text.lower()))
    found = [match for pattern in (IN_WORDS, IN_SHORT) for match in pattern.finditer(words)]
    cards = {
        str(Card.parse(RANK_OF_WORD.get(match[1], match[1]) + match[2][0]))
        for match in found
        if not whole or match[0] == words
    }
    says_none = set([words] if whole else words.split()) & set(NO_CARD_WORDS)
    return cards | ({NO_CARD} if says_none else set())


def _source(root: Path, file: Path) -> str:
    has_source = (
        len(file.parts) > 1 and not file.is_absolute() and not labels_in(file.parts[0], whole=True)
    )
    return file.parts[0] if has_source else root.resolve().name
