"""A broker in memory, as the table's link sees it."""

from itertools import count

from zotak_pi.feed.news import Acknowledged, Connected, Disconnected


class Wire:
    """It acknowledges everything at once, which says nothing about delivery."""

    def __init__(self):
        self.sent = []
        self.waiting = [Connected()]
        self.is_up = True
        self._tickets = count()

    def publish(self, topic, payload, *, retain=False):
        ticket = next(self._tickets)
        if self.is_up:
            self.sent.append((topic, payload))
            self.waiting.append(Acknowledged(ticket, None))
        return ticket

    def news(self):
        waiting, self.waiting = self.waiting, []
        return iter(waiting)

    def reconnect(self):
        self.set_up(True)

    def set_up(self, is_up):
        self.is_up = is_up
        self.waiting.append(Connected() if is_up else Disconnected("connection_lost: simulated"))
