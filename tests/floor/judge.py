"""Holds what the controller did against what really happened.

Some harm cannot be prevented, because the inputs are those of a hand with no slip, or with only
slips that must need no supervisor. This module says which inputs those are, apart from the product.
"""

import re
from itertools import pairwise

from tests.floor.script import BOXES, BUTTONS

CARD = re.compile(r"\b[2-9TJQKA][cdhs](@\d)?")
REGULAR = re.compile(
    "(board empty )?deal noflop|deal flop box2 CARD box3 CARD end"
    "|board empty deal board( CARD){3} "
    "box2 CARD (board( CARD){4} )?box3 CARD (board( CARD){5} )?end"
)
PRESSES = re.compile(
    "(noflop )*"  # The last hand's No flop may have been pressed twice.
    "(end )*(deal )+(end )*(flop )+(end |noflop )*box2 (flop )*(end |noflop )*box3 .*"
)
PRESSES_ONCE_RESUMED = re.compile("(end )*(flop )*(end |noflop )*(box2 (flop )*)?(end |noflop )*")
STREETS_IN_ORDER = re.compile("3 box2 (4 )?box3 (5 )?")
KEPT = re.compile(
    "(unreadable |end )*(end (empty |fault |unreadable )*)?"  # It may be turned up after End.
    "(burn (burn |empty |fault |unreadable |several |end )*)?"  # Once read, it may come and go.
    "burn (end )*(?P<swept>empty (end )*)?"
)
NO_CARD = ("empty", "fault")
REPEAT_SECONDS, SWEEP_SECONDS, OUTAGE_SECONDS, LONG_OUTAGE_SECONDS = 5, 2.5, 10, 60


def faults_of(room):
    """Each fault, with the side bet whose inputs might excuse it."""
    faults = list(room.faults)
    for side_bet in room.side_bets.values():
        if not (result := side_bet.result) or result["outcome"] == "void":
            continue
        # Wagers that go back before any burn is dealt are a lost hand, and harm nobody.
        if not result["burns"] and side_bet.burns_were_out and side_bet.wagers:
            faults.append(("returned the wagers after a burn", side_bet))
        for poker, is_late in side_bet.wagers if result["burns"] else ():
            if result["burns"] != poker.burns:
                faults.append(("gave a wrong result", side_bet))
            elif is_late:
                faults.append(("settled a late bet", side_bet))
    if not room.controller.view.betting_open:
        faults.append(("never opened again", None))
    return faults


def is_regular(side_bet):
    """Whether its inputs are those of a hand in which nothing went wrong."""
    steps = (step for _, step in side_bet.inputs if not step.startswith(("wait", "draw")))
    return bool(REGULAR.fullmatch(CARD.sub("CARD", " ".join(steps))))


def looks_harmless(side_bet):
    """Whether its inputs are those of a hand whose only slips must not need a supervisor.

    A supervisor who resumes a hand answers for all that came before.
    """
    burns = side_bet.result["burns"]
    steps = [(seconds, *re.sub(r"@\d", "", step).split()) for seconds, step in side_bet.inputs]
    if not burns:
        return not _knew_of_a_flop(steps)
    since = max((at for at, step in enumerate(steps) if step[1] == "resume"), default=0)
    if not (_board_agrees(steps, burns) and _shoe_agrees(steps, burns)):
        return False
    if _has_blind_outage(steps, since, burns):
        return False
    story = _in_turn(_as_presses(steps))
    if since:
        after = story[max(at for at, step in enumerate(story) if step[1] == "resume") :]
        before_third = _presses_and_burns(after).partition("box3")[0]
        has_both = len({step[1] for step in story if step not in after} & {*BOXES}) == 2
        return has_both or bool(PRESSES_ONCE_RESUMED.fullmatch(before_third))
    return (
        bool(PRESSES.fullmatch(_presses_and_burns(story)))
        and _has_one_deal(story)
        and _burns_stand(story, burns)
    )


def _knew_of_a_flop(steps):
    """Before the input that returned the wagers. A restart and the sights after it count as one."""
    last = min(at for at, step in enumerate(steps) if step[0] == steps[-1][0])
    return any(step[1] == "flop" for step in _as_presses(steps[:last]))


def _board_agrees(steps, burns):
    """Unless its camera failed or a supervisor answered for it, it showed each street in turn."""
    words = [list(step[1:]) for step in steps]
    boards = [each[1:] for each in words if each[0] == "board" and len(each) > 3]
    if not boards or ["resume"] in words or ["board", "fault"] in words:
        return True
    # A street counts from when it first showed, and a burn from when it was laid for good.
    own = [board for board in boards if board[:3] == boards[0][:3]]
    times = {str(len(board)): words.index(["board", *board]) for board in own[::-1]}
    for box in BOXES:
        laid = (at for at, each in enumerate(words) if each[0] == box and each[1] not in NO_CARD)
        times[box] = next(
            (at for at in laid if at > max(times.get("3", 0), times.get("box2", 0))), len(words)
        )
        # A hand over the box may make a burn's report come just after its street's.
        if times.get(str(4 + BOXES.index(box))) == times[box] - 1:
            times[box] -= 1.5
    story = "".join(f"{name} " for name in sorted(times, key=times.get))
    is_one_board = all(
        words.index(["board", *each]) > times["box3"] for each in boards if each not in own
    )
    return bool(STREETS_IN_ORDER.fullmatch(story)) and is_one_board and not {*burns} & {*own[-1]}


def _shoe_agrees(steps, burns):
    """Unless it was off or a supervisor answered for it, one card left it between the burns."""
    drawn = [card for step in steps if step[1] == "draw" for card in step[2:]]
    if not drawn or any(step[1] in ("restart", "resume") for step in steps):
        return True
    is_whole_deal = len(drawn[: drawn.index(burns[0])]) >= 8 if burns[0] in drawn else False
    return is_whole_deal and burns in ([*pair] for pair in zip(drawn, drawn[2:], strict=False))


def _as_presses(steps):
    """The inputs as a table with only boxes would have had them."""
    told, is_board_up, has_flop, has_deal = [], False, False, False
    for step in steps:
        seconds, kind, *what = step
        if kind == "board":
            is_board_up = what != ["fault"]
            told += [(seconds, "flop")] * (len(what) >= 3 and not has_flop)
            has_flop |= len(what) >= 3
        elif kind == "draw" and not has_deal:
            has_deal = len(what) >= 4
            told += [(seconds, "deal", "by the shoe")] * has_deal
        elif kind != "flop" or not is_board_up:
            told.append(step)
            has_flop, has_deal = has_flop or kind == "flop", has_deal or kind == "deal"
    return told


def _in_turn(steps):
    """Leaves out what each box showed before a card was laid in it in its turn."""
    kept, laid, last_seen, turn = [], set(), dict.fromkeys(BOXES, "empty"), None
    for step in steps:
        _, kind, *what = step
        if kind == "flop":
            turn = turn or "box2"
        elif kind == "restart" and turn != "box3":
            last_seen["box3"] = (
                "unknown"  # A card found there may have come before the second burn.
            )
        elif kind in BOXES:
            (sight,) = what
            if kind == turn and last_seen[kind] == "empty" and sight not in NO_CARD:
                laid, turn = laid | {kind}, "box3"
            last_seen[kind] = last_seen[kind] if sight == "fault" else sight
        kept += [step] * (kind not in BOXES or kind in laid)
    return kept


def _presses_and_burns(story):
    """Each press, and each burn as it is first laid."""
    words, laid = [], set()
    for _, kind, *_ in story:
        words += [kind] * (kind in BUTTONS or (kind in BOXES and kind not in laid))
        laid.add(kind)
    return "".join(f"{word} " for word in words)


def _has_one_deal(story):
    """Before the burns, each Deal is a repeat of the one before, or goes with the shoe's draws."""
    until = next(at for at, step in enumerate(story) if step[1] in BOXES)
    deals = [step for step in story[:until] if step[1] == "deal"]
    return all(
        later[0] - earlier[0] <= (30 if "by the shoe" in earlier else REPEAT_SECONDS)
        for earlier, later in pairwise(deals)
    )


def _burns_stand(story, burns):
    """Each box kept its burn until End, or else both were swept up before End or the next deal."""
    third_at = next(at for at, step in enumerate(story) if step[1] == "box3")
    found, left_at = [], []
    for box, burn in zip(BOXES, burns, strict=True):
        own = [step for at, step in enumerate(story) if step[1] == box or at > third_at]
        sights = (step[-1] for step in own if step[1] in (box, "end"))
        found.append(KEPT.fullmatch("".join(f"{each} " for each in sights).replace(burn, "burn")))
        left_at.append([step[0] for step in own if step[1] == box][-1])
    if not all(found):
        return False
    if any(each["swept"] for each in found):
        is_together = abs(left_at[0] - left_at[1]) <= SWEEP_SECONDS
        return all(each["swept"] for each in found) and is_together
    return any(step[1] == "end" for step in story[third_at:])


def _has_blind_outage(steps, since, burns):
    """One after which too few cards were seen again to show that it was the same hand."""
    for at, (_, kind, *what) in enumerate(steps):
        if at >= since and kind == "restart" and float(what[0]) > OUTAGE_SECONDS:
            before, after = (_cards_in(part, burns) for part in (steps[:at], steps[at:]))
            if len(before & after) < (1 if float(what[0]) < LONG_OUTAGE_SECONDS else 2):
                return True
    return False


def _cards_in(steps, burns):
    """Each card that the board showed, and each burn that its own box showed."""
    in_place = set(zip(BOXES, burns, strict=True))
    on_board = {card for step in steps if step[1] == "board" and len(step) > 4 for card in step[2:]}
    return on_board | {step[2] for step in steps if step[1:] in in_place}
