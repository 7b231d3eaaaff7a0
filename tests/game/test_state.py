"""The state stays small, and each part of it has one owner."""

import ast
from collections import defaultdict
from dataclasses import fields

from tests.support import ROOT
from zotak_pi.game.state import Burn, Hand, HandBoard, State

MODULES = {path.stem: ast.parse(path.read_text()) for path in (ROOT / "zotak_pi/game").glob("*.py")}


def test_each_field_is_set_by_one_module():
    setters = defaultdict(set)
    for name, module in MODULES.items():
        for node in ast.walk(module):
            if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(
                node.ctx, ast.Load
            ):
                target = node.value if isinstance(node, ast.Subscript) else node
                setters[getattr(target, "attr", None)] |= {name} - {"state"}
    # The hand's board and the camera's are two fields with one name.
    owners = {each.name: setters[each.name] for kind in (State, Hand) for each in fields(kind)}
    assert owners.pop("board") == {"board", "play"} and owners["burns"] == {"boxes"}
    assert {name: modules for name, modules in owners.items() if len(modules) > 1} == {}


def test_burns_and_boards_change_only_by_being_replaced():
    assert Burn.__dataclass_params__.frozen and HandBoard.__dataclass_params__.frozen


def test_no_rule_looks_at_the_irregularities():
    users = {
        name
        for name, module in MODULES.items()
        for node in ast.walk(module)
        if isinstance(node, ast.Attribute) and node.attr == "irregularities"
    }
    assert users == {"play"}
