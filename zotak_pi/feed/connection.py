"""One connection to the broker, which keeps to the limits that the broker states."""

import socket
import ssl
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from paho.mqtt.client import Client, DisconnectFlags, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode

from zotak_pi.feed.broker import Broker
from zotak_pi.feed.news import Acknowledged, Connected, News, Received
from zotak_pi.feed.topics import Topic

SUBSCRIPTIONS_AT_ONCE = 8
"""AWS IoT takes no more in one request."""
LARGEST_PAYLOAD_BYTES = 64 * 1024 + 1
HEADERS_BYTES = 48
"""The most that a publication adds to its topic and payload."""
BAD_LOGIN = ("Bad user name or password", "Not authorized", "Bad authentication method", "Banned")
NO_RETAIN = "Retain not supported"
LOST = "connection_lost: check the broker and the network"


def _content_type(media_type: str) -> Properties:
    properties = Properties(PacketTypes.PUBLISH)  # type: ignore[no-untyped-call]
    properties.ContentType = media_type
    return properties


AS_CLOUD_EVENT, AS_JSON = map(_content_type, ("application/cloudevents+json", "application/json"))


@dataclass
class Terms:
    """What has to be known before connecting, and so is learnt from one connection for the next."""

    keepalive_seconds: int = 10
    retains: bool = True


@dataclass(frozen=True, eq=False)
class Outgoing:
    """It is its own ticket."""

    topic: str
    payload: bytes
    retain: bool


@dataclass(frozen=True)
class Receipt:
    """The broker's answer to a publication, on its way from paho's thread to the owner's."""

    connection: "Connection"
    mid: int
    refusal: str | None


class Connection(Client):
    """paho's callbacks only queue news. All sending is done on the thread of the link's owner."""

    def __init__(
        self,
        broker: Broker,
        client_id: str,
        topics: Sequence[str],
        terms: Terms,
        tell: Callable[[News | Receipt], None],
    ) -> None:
        super().__init__(
            CallbackAPIVersion.VERSION2, client_id, protocol=MQTTv5, reconnect_on_failure=False
        )
        self._broker, self._terms, self._tell = broker, terms, tell
        self._unsubscribed, self._asked = deque(topics), list[str]()
        self._unsent: deque[Outgoing] = deque()
        self._unanswered: dict[int, Outgoing] = {}
        self._most_unanswered, self._largest_packet_bytes = 0, 2**28
        self._denial: str | None = None
        self._fault: str | None = None
        self.has_ended = threading.Event()
        self.username_pw_set(broker.username, broker.password)
        self.max_inflight_messages_set(0)
        if broker.tls:
            self.tls_set_context(broker.tls)
        self.on_connect, self.on_subscribe = self._connected, self._subscribed
        self.on_publish, self.on_message = self._published, self._received
        self.on_socket_open, self.on_disconnect = self._opened, self._disconnected

    def run(self, will: tuple[str, bytes] | None, is_leaving: Callable[[], bool]) -> str:
        """Connect, and stay connected until `has_ended` is set. Returns why it ended."""
        if will:
            self.will_set(*will, qos=1, retain=self._terms.retains)
        try:
            self.connect(self._broker.host, self._broker.port, self._terms.keepalive_seconds)
        except ssl.SSLCertVerificationError as error:
            return f"bad_certificate: {error.verify_message}. Check ca_file, the host and the date"
        except ssl.SSLError as error:
            return f"tls_failed: {error.reason}. Check the port and the client certificate"
        except OSError as error:
            return f"broker_unreachable: {error.strerror or error}. Check its address and network"
        self.loop_start()
        self.has_ended.wait()
        fault = self._fault or LOST
        # Shutting the socket frees paho's thread even when the broker has stopped reading.
        if not is_leaving() and isinstance(wire := self.socket(), socket.socket):
            with suppress(OSError):
                wire.shutdown(socket.SHUT_RDWR)
        self.disconnect()
        with suppress(AttributeError):  # paho forgets a thread that ends while it is being joined.
            self.loop_stop()
        return fault

    def loop_forever(
        self, timeout: float = 1, retry_first_connection: bool = False
    ) -> MQTTErrorCode:
        """paho's thread, which would die of any exception and still claim to be connected."""
        try:
            return super().loop_forever(timeout, retry_first_connection)
        except Exception as error:
            self._end(f"link_failed: {error!r:.200}. If it goes on, report it")
            return MQTTErrorCode.MQTT_ERR_UNKNOWN

    def send(self, topic: str, payload: bytes, *, retain: bool) -> Hashable:
        outgoing = Outgoing(topic, payload, retain)
        if (size := len(topic) + len(payload) + HEADERS_BYTES) > self._largest_packet_bytes:
            fault = (
                f"packet_too_large: the broker takes {self._largest_packet_bytes} bytes, and a "
                f"message needs {size}. Raise its limit to 65536"
            )
            self._tell(Acknowledged(outgoing, fault))
        else:
            self._unsent.append(outgoing)
            self._send_what_fits()
        return outgoing

    def settle(self, receipt: Receipt) -> Acknowledged:
        outgoing = self._unanswered.pop(receipt.mid)
        self._send_what_fits()
        advice = f"Let this login write {outgoing.topic}"
        return Acknowledged(
            outgoing, receipt.refusal and f"publish_denied: {receipt.refusal}. {advice}"
        )

    def _send_what_fits(self) -> None:
        while self._unsent and len(self._unanswered) < self._most_unanswered:
            each = self._unsent.popleft()
            kind = AS_CLOUD_EVENT if each.topic.endswith(Topic.EVENTS) else AS_JSON
            sent = self.publish(
                each.topic, each.payload, 1, each.retain and self._terms.retains, kind
            )
            self._unanswered[sent.mid] = each

    def _end(self, fault: str) -> None:
        self._fault = self._fault or fault
        self.has_ended.set()

    def _connected(self, _: Client, __: Any, ___: Any, code: ReasonCode, limits: Any) -> None:
        if code.is_failure:
            self._terms.retains &= str(code) != NO_RETAIN
            self._end(_refusal(code, limits))
        elif getattr(limits, "MaximumQoS", 1) < 1:
            self._end("connection_refused: the broker allows only QoS 0. Allow QoS 1")
        elif 0 < getattr(limits, "ServerKeepAlive", 0) < self._terms.keepalive_seconds:
            self._terms.keepalive_seconds = limits.ServerKeepAlive
            self._end("connection_lost: the broker wants a shorter keep-alive, and will get it")
        else:
            self._terms.retains = bool(getattr(limits, "RetainAvailable", True))
            self._largest_packet_bytes = getattr(limits, "MaximumPacketSize", 2**28)
            self._most_unanswered = getattr(limits, "ReceiveMaximum", 2**16 - 1)
            self._subscribe_to_more()

    def _subscribe_to_more(self) -> None:
        count = min(len(self._unsubscribed), SUBSCRIPTIONS_AT_ONCE)
        self._asked = [self._unsubscribed.popleft() for _ in range(count)]
        if self._asked:
            self.subscribe([(topic, 1) for topic in self._asked])
        else:
            self._tell(Connected(self._denial, self._terms.retains))

    def _subscribed(self, _: Client, __: Any, ___: int, codes: list[ReasonCode], said: Any) -> None:
        for topic, code in zip(self._asked, codes, strict=True):
            if code.is_failure and not self._denial:
                reason = _reason(code, said)
                self._denial = f"subscribe_denied: {reason}. Let this login read {topic}"
        self._subscribe_to_more()

    def _published(self, _: Client, __: Any, mid: int, code: ReasonCode, said: Any) -> None:
        self._tell(Receipt(self, mid, _reason(code, said) if code.is_failure else None))

    def _received(self, _: Client, __: Any, message: MQTTMessage) -> None:
        payload = bytes(message.payload[:LARGEST_PAYLOAD_BYTES])
        self._tell(Received(message.topic, payload, bool(message.retain), time.monotonic()))

    def _opened(self, _: Client, __: Any, wire: Any) -> None:
        wire.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def _disconnected(
        self, _: Client, __: Any, flags: DisconnectFlags, code: ReasonCode, said: Any
    ) -> None:
        if flags.is_disconnect_packet_from_server and code.is_failure:
            self._end(f"disconnected: the broker says {_reason(code, said)}. See its log")
        elif not self._most_unanswered:
            self._end(
                "connection_lost: the broker hung up before it answered. Check that it speaks "
                "MQTT 5, whether it expects TLS, and that it takes packets of 65536 bytes"
            )
        self._end(LOST)


def _refusal(code: ReasonCode, said: Any) -> str:
    if str(code) in BAD_LOGIN:
        return f"bad_login: {_reason(code, said)}. Check the username and password"
    advice = "Going on without it" if str(code) == NO_RETAIN else "See the broker's log and limits"
    return f"connection_refused: {_reason(code, said)}. {advice}"


def _reason(code: ReasonCode, said: Any) -> str:
    words = getattr(said, "ReasonString", "")
    return f"{code} ({words:.200})" if words else str(code)
