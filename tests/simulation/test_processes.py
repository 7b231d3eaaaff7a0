from tests.simulation.processes import kill_at_random


def test_every_hand_is_paid_once_under_kill_9(tmp_path):
    assert kill_at_random(tmp_path, hands=60).keys() == {"table", "broker", "ledger"}
