import json
from contextlib import closing
from http.client import HTTPConnection

import pytest

from tests.support import eventually
from zotak_pi.game.cards import Card
from zotak_pi.game.inputs import Button
from zotak_pi.game.places import box_numbered
from zotak_pi.sim.demo import demo_table


class Pit:
    """The demo's table with no dealer of its own, and a plain HTTP client."""

    def __init__(self, demo):
        self.demo, self.address, self.state = demo, demo.daemon.address, demo.config.state
        self.until(lambda view: view.phase == "open")

    @property
    def view(self):
        return self.demo.daemon.table.view

    def until(self, condition):
        eventually(lambda: condition(self.view))

    def press(self, button, phase):
        self.demo.daemon.table.inbox.report(Button(button))
        self.until(lambda view: view.phase == phase)

    def lay(self, box, card):
        self.demo.stage.lay(box_numbered(box), card and Card.parse(card))
        self.until(lambda view: (view.boxes[box] == "card") == bool(card))

    def request(self, path, body=None, token="", **headers):
        headers = {"Content-Type": "application/json", "Authorization": f"Bearer {token}"} | headers
        with closing(HTTPConnection(self.address.removeprefix("http://"))) as connection:
            connection.request(
                *(("GET", path) if body is None else ("POST", path, json.dumps(body))),
                headers=headers,
            )
            response = connection.getresponse()
            return response.status, response.read().decode()

    def log_in(self):
        return json.loads(
            self.request("/api/login", {"name": "Demo", "secret": self.demo.secret})[1]
        )["token"]

    def order(self, token, action, **details):
        return self.request(
            "/api/order",
            {"action": action, "hand": self.view.hand, "reason": "test"} | details,
            token,
        )


@pytest.fixture
def pit(request, opened):
    return Pit(opened.enter_context(demo_table(0, rfid=getattr(request, "param", False))))
