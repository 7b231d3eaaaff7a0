"""A dealer who does what the screen says, to the letter, and an honest supervisor."""

import re

from tests.floor.script import BOXES, BURN_OF

MOST_PROMPTS = 14


def heed_screen(room):
    """Obey each prompt until one asks for nothing now."""
    before = None
    for _ in range(MOST_PROMPTS):
        if not room.has_power:
            return
        view = room.controller.view
        screen = (view.hand, view.phase, view.prompt, view.holds)
        if screen == before and view.prompt.startswith("Turn up"):
            supervise(room)
        elif screen == before or not _obey(room, view.prompt, view.advice):
            return
        before = screen


def _obey(room, prompt, advice):
    poker, box = room.poker, "".join(re.findall(r"box (\d)", prompt)[:1]).join(("box", ""))
    is_about_to_deal = poker.stage == "betting" and poker.deal_was_pressed
    has_to_call = "If hole cards are already out, call" in advice and poker.is_live
    if "call a supervisor" in prompt or has_to_call:
        return supervise(room)
    if prompt.startswith("Lift the card"):
        room.act("lift", box)
    elif prompt.startswith("Clear"):
        for each in BOXES if "boxes" in prompt else ():
            room.act("lift", each)
        if "board" in prompt and not poker.is_live:
            room.act("sweep")
    elif prompt.startswith("The camera sees no flop"):
        return not poker.is_live and poker.stage != "betting" and supervise(room)
    elif prompt.startswith("Betting is closed: press Deal") and poker.stage != "betting":
        room.act("press", "deal")
    elif prompt.startswith("Press Flop once") and poker.has_flopped and not poker.is_settled:
        room.act("press", "flop")
    elif "hold No flop" in advice and not poker.is_live and not is_about_to_deal:
        if room.last_dealt.has_flopped:
            return supervise(room)
        room.act("press", "noflop")
    elif prompt.startswith(("Second burn", "Third burn")) and poker.has_dealt(BURN_OF[box]):
        room.act("lay", box, BURN_OF[box])
    elif "burn belongs in" in prompt:
        if not poker.has_dealt(BURN_OF[box]):
            return poker.has_flopped or supervise(room)
        room.act("lay", box, BURN_OF[box])
    elif prompt.startswith("Turn up the burn"):
        lying = room.boxes[box]
        room.act("lift", box)
        room.boxes[box] = lying
        room.act("up" if box not in room.down else "down", box)
    elif "Hold End once the pot is paid" in f"{prompt} {advice}" and not poker.is_live:
        room.act("press", "end")
    else:
        return False
    return True


def supervise(room):
    """The supervisor learns what happened from the dealer, but cannot see what the table read."""
    view = room.controller.view
    side_bet = room.side_bets.get(view.hand)
    if not side_bet or "void" not in view.allowed:
        return False
    poker = side_bet.poker
    is_fair = side_bet.wagers <= {(poker, False)}
    is_in_step = poker is room.next_to_be_dealt if view.phase == "open" else poker is room.poker
    if not is_fair or (view.phase == "open" and (room.poker.is_live or not is_in_step)):
        room.order("void bets were taken with cards out")
    elif poker.stage == "over" and poker.has_flop and "enter" in view.allowed:
        room.order(f"enter {' '.join(poker.burns)}")
    elif is_in_step and (view.holds or "resume" in view.allowed):
        _put_boxes_right(room)
        if "resume" in room.controller.view.allowed:
            room.order("resume")
        elif not poker.is_live:
            room.order("void it cannot be put right")
    elif poker.stage == "over":
        room.order("void it cannot be put right")
    else:
        return False
    return True


def _put_boxes_right(room):
    for box, burn in BURN_OF.items():
        lying, card = room.boxes[box], room.poker.cards[burn]
        if lying and lying != [card]:
            room.act("lift", box)
            if card in lying:
                room.act("lay", box, burn)
