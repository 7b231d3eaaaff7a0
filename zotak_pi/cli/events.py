"""An event in a line, for people."""

from zotak_pi.feed.messages import Event
from zotak_pi.feed.payloads import HandResult
from zotak_pi.game.paytable import SQUARE_NAMES, odds_text
from zotak_pi.game.results import Fate


def describe_event(event: Event) -> str:
    kind = event.type.removeprefix("zotak.")
    if isinstance(event.payload, HandResult):
        detail = describe_result(event.payload)
    else:
        keys = (
            "box",
            "cause",
            "button",
            "by",
            "part",
            "fault",
            "supervisor",
            "reason",
            "activity",
            "accepted",
        )
        detail = ", ".join(
            f"{key} {event.data[key]}" for key in keys if event.data.get(key) is not None
        )
    return f"{event.number:>6}  {(event.subject or '')[:8]:8}  {kind:17}  {detail}".rstrip()


def describe_result(result: HandResult) -> str:
    if not result.burns:
        return f"{result.outcome}: every wager goes back"
    winners = [
        f"{SQUARE_NAMES.get(square.id, square.id)} ({odds_text(square.odds)})"
        for square in result.squares
        if square.result is Fate.WIN
    ]
    board = " ".join(card or "?" for card in result.board or ())
    cards = f"{' '.join(result.burns)}, total {result.total}" + f", board {board}" * bool(board)
    return f"{cards}. Pay: {'; '.join(winners) or 'nothing'}"
