"""The game, from its own tables."""

from docs.generate.markdown import table
from zotak_pi.game.paytable import SQUARES
from zotak_pi.game.phases import MOVES, Cue, Phase, Reaction, response
from zotak_pi.game.prompts import HOLDS


def squares() -> str:
    rows = (
        (
            f"`{each.id}`",
            each.name,
            f"{each.usual_odds} to 1",
            each.wins,
            f"{float(each.house_edge(each.usual_odds)):.2%}",
        )
        for each in SQUARES
    )
    return table(("Id", "Wins on", "Usual odds", "Winning pairs of 1,326", "House edge"), rows)


def diagram() -> str:
    arrows = [
        f"    {start} --> {end}: {cue}" for (start, cue), end in MOVES.items() if start != end
    ]
    return "\n".join(
        ["```mermaid", "stateDiagram-v2", f"    [*] --> {Phase.ENDED}", *arrows, "```"]
    )


def cues() -> str:
    def cell(answer: Phase | Reaction) -> str:
        return (
            f"**{answer}**"
            if isinstance(answer, Phase)
            else ""
            if answer is Reaction.NOTHING
            else answer
        )

    return table(
        ("Cue", *Phase), ((cue, *(cell(response(phase, cue)) for phase in Phase)) for cue in Cue)
    )


def holds() -> str:
    return table(
        ("Cause", "The dealer reads"), ((f"`{hold}`", words) for hold, words in HOLDS.items())
    )
