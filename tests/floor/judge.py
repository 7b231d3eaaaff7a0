"""Holds what the controller did against what really happened."""

import re

from tests.floor.script import BOXES, BUTTONS

REGULAR = re.compile(
    "deal noflop|deal flop box2 CARD box3 CARD end"
    "|deal board( CARD){3} box2 CARD (board( CARD){4} )?box3 CARD (board( CARD){5} )?end"
)
STREETS_IN_ORDER = re.compile("3 box2 (4 )?box3 (5 )?")
NO_FLOP = "(end |deal )*noflop "
KEPT = re.compile(
    "(unreadable |end )*(end (empty |fault |unreadable )*)?"  # It may be turned up after End.
    "(burn (burn |empty |fault |unreadable |end )*)?burn (end )*"  # Once read, it may come and go.
)
NO_CARD = ("empty", "fault")
LONG_OUTAGE_SECONDS = 10


def faults_of(room):
    """Each fault, with the side bet whose inputs might excuse it."""
    faults = list(room.faults)
    for side_bet in room.side_bets.values():
        if not (result := side_bet.result) or result["outcome"] == "void":
            continue
        for poker, is_late in side_bet.wagers:
            if result["burns"] != poker.burns and not (is_late and not result["burns"]):
                faults.append(("gave a wrong result", side_bet))
            elif is_late and result["burns"]:
                faults.append(("settled a late bet", side_bet))
    if not room.controller.view.betting_open:
        faults.append(("never opened again", None))
    return faults


def is_regular(side_bet):
    """Whether its inputs are those of a hand in which nothing went wrong."""
    steps = " ".join(step for step in side_bet.inputs if not step.startswith("wait"))
    return bool(REGULAR.fullmatch(re.sub(r"\b[2-9TJQKA][cdhs]\b", "CARD", steps)))


def looks_harmless(side_bet):
    """Whether its inputs are those of a hand whose only slips must not need a supervisor.

    Those are a repeated press, an early End, a flop dealt again, a stray that is lifted, a burn
    that is laid back or turned up, or is seen a moment after its street, a brief outage, and a long
    one with a burn still in its box.
    A supervisor who resumes a hand answers for all that came before.
    """
    steps, burns = [step.split() for step in side_bet.inputs], side_bet.result["burns"]
    if not _board_agrees(steps, burns):
        return False
    steps = _with_flop_presses(steps)
    resumes = [at for at, step in enumerate(steps) if step == ["resume"]]
    since = resumes[-1] if resumes else 0
    presses = "".join(f"{step[0]} " for step in steps[since:] if step[0] in BUTTONS)
    if _has_blind_outage(steps, since, burns):
        return False
    if resumes:
        return bool(re.fullmatch("(end |deal )*(flop |end )*" if burns else NO_FLOP, presses))
    # The last hand's No flop may have been pressed twice.
    presses = presses.removeprefix("noflop " if side_bet.follows_no_flop else "")
    if not burns:
        return bool(re.fullmatch(NO_FLOP, presses))
    stories = _what_each_box_showed(steps)
    return (
        bool(re.fullmatch("(end )*(deal )+(end )*(flop )+(end )*", presses))
        and _has_one_deal(steps)
        and all(
            KEPT.fullmatch(stories[box].replace(burn, "burn"))
            for box, burn in zip(BOXES, burns, strict=True)
        )
    )


def _board_agrees(steps, burns):
    """Unless its camera failed or a supervisor answered for it, it showed each street in turn."""
    boards = [step[1:] for step in steps if step[0] == "board" and len(step) > 3]
    if not boards or ["resume"] in steps or ["board", "fault"] in steps:
        return True
    if not burns or any(board[:3] != boards[0][:3] for board in boards):
        return False
    # A street counts from when it first showed, and a burn from when it was laid for good.
    times = {str(len(board)): steps.index(["board", *board]) for board in boards[::-1]}
    for box in BOXES:
        flop_at = times.get("3", 0)
        laid = (at for at, step in enumerate(steps) if step[0] == box and step[1] not in NO_CARD)
        times[box] = next(
            (at for at in laid if at > max(flop_at, times.get("box2", 0))), len(steps)
        )
        # A hand over the box may make a burn's report come just after its street's.
        street = str(4 + BOXES.index(box))
        if times.get(street) == times[box] - 1:
            times[box] -= 1.5
    story = "".join(f"{name} " for name in sorted(times, key=times.get))
    return bool(STREETS_IN_ORDER.fullmatch(story))


def _with_flop_presses(steps):
    """The inputs as a table without a board would have had them."""
    if not any(step[0] == "board" for step in steps):
        return steps
    told, is_down, has_flop = [], False, False
    for step in steps:
        if step[0] == "board":
            is_down = step[1] == "fault"
            told += [["flop"]] * (len(step) > 3 and not has_flop)
            has_flop |= len(step) > 3
        elif step != ["flop"] or is_down:
            told.append(step)
            has_flop |= step == ["flop"]
    return told


def _has_one_deal(steps):
    """No Deal comes more than five seconds after the one before."""
    deals = [at for at, step in enumerate(steps) if step == ["deal"]]
    return not any(step[0] == "wait" and float(step[1]) > 5 for step in steps[deals[0] : deals[-1]])


def _has_blind_outage(steps, since, burns):
    """A long one, after which no box showed a burn that it had shown before."""
    return any(
        not any(each in steps[:at] for each in steps[at:] if each[-1] in burns)
        for at, step in enumerate(steps[since:], start=since)
        if step[0] == "restart" and float(step[1]) > LONG_OUTAGE_SECONDS
    )


def _what_each_box_showed(steps):
    """From when a card was laid in it in its turn, with each End in its place."""
    stories, last_seen, turn = dict.fromkeys(BOXES, ""), dict.fromkeys(BOXES, "empty"), None
    for kind, *what in steps:
        if kind == "flop":
            turn = turn or "box2"
        elif kind == "end":
            stories = {box: story and f"{story}end " for box, story in stories.items()}
        elif kind == "restart" and turn != "box3":
            last_seen["box3"] = (
                "unknown"  # A card found there may have come before the second burn.
            )
        elif kind in BOXES:
            (sight,) = what
            is_laid = kind == turn and last_seen[kind] == "empty" and sight not in NO_CARD
            if stories[kind] or is_laid:
                stories[kind] += f"{sight} "
                turn = "box3"
            last_seen[kind] = last_seen[kind] if sight == "fault" else sight
    return stories
