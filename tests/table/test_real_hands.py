import csv
from itertools import islice

from tests import oracle
from tests.real_hands import real_hands
from tests.support import CLEAR, RESULT_FIELDS, data_of, json_lines, write_scenario, zotak
from zotak_pi.audit.scenarios import scenario_of
from zotak_pi.journal.reader import read_journal

TROUBLE = (
    "box2 4s; deal; box2 empty; wait 9; deal; resume; box3 4s; flop; box3 empty; "
    f"box2 9h; box2 9d; box2 9h; box3 Kc; box3 empty; end; resume; box3 Kc; {CLEAR}; "
    "correct 9h Kd; deal; box2 fault; noflop; box2 empty; resume; noflop; "
    f"deal; flop; box2 2s 3s; void two; {CLEAR}; end; close; open"
)


def test_2000_real_hands_and_their_scenarios_replay_to_the_right_results(shared, table, tmp_path):
    steps, burns = zip(*real_hands(shared), strict=True)
    table.steps(";".join(steps))
    with read_journal(table.state) as journal:
        lines = [line for hand in table.hands[:-1] for line in scenario_of(journal, hand)]
    scenario = write_scenario(tmp_path / "hands", "\n".join(lines))
    results = data_of(json_lines(zotak("replay", scenario, "--json").stdout))
    assert len(results) == 2000
    for result, played, expected in zip(results, table.results, burns, strict=True):
        assert all(result[field] == played[field] for field in RESULT_FIELDS)
        outcome = "resolved" if expected else "returned"
        assert (result["outcome"], result["burns"]) == (outcome, expected)
        won = [square["id"] for square in result["squares"] if square["result"] == "win"]
        assert won == (oracle.winners(*expected) if expected else [])


def test_2000_real_hands_play_with_their_own_boards_and_no_flop_press(shared, new_table):
    steps, burns = zip(*real_hands(shared, has_board=True), strict=True)
    table = new_table(has_board=True).steps(";".join(steps))
    events = table.events
    with (shared / "hands/holdem-hands.csv").open() as file:
        boards = [row["board"].replace(" ", "") for row in csv.DictReader(file)]
    played = [(each["burns"], "".join(each["board"])) for each in data_of(events)]
    assert played == list(zip(burns, boards, strict=True))
    assert not data_of(events, "hand.held") and not table.refusals


def assert_restarts_change_nothing(new_table, steps):
    plain = new_table("plain").steps(steps)
    cut = new_table("cut").steps(steps.replace(";", "; restart;"))
    assert plain.results
    assert (cut.holds, cut.refusals) == (plain.holds, plain.refusals)
    assert [[each[field] for field in RESULT_FIELDS] for each in cut.results] == [
        [each[field] for field in RESULT_FIELDS] for each in plain.results
    ]


def test_a_restart_after_any_step_changes_no_real_result(shared, new_table):
    assert_restarts_change_nothing(
        new_table, ";".join(steps for steps, _ in islice(real_hands(shared), 60))
    )


def test_a_restart_after_any_step_changes_no_troubled_result(new_table):
    assert_restarts_change_nothing(new_table, TROUBLE)
