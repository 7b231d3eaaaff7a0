"""A connection to the broker that keeps itself up, and says why when it cannot."""

import socket
import ssl
import threading
import time
from collections import deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from zotak_pi.feed.broker import Broker

KEEPALIVE_SECONDS = 10
RETRY_SECONDS = (0.1, 0.1, 0.2, 0.5, 1, 2)
MOST_UNREAD = 5000
"""Further messages are dropped until these are read. A subscriber then asks for them again."""
LARGEST_PAYLOAD_BYTES = 64 * 1024 + 1
BAD_LOGIN = ("Bad user name or password", "Not authorized")


@dataclass(frozen=True)
class Connected:
    pass


@dataclass(frozen=True)
class Disconnected:
    fault: str


@dataclass(frozen=True)
class Acknowledged:
    ticket: Hashable
    refusal: str | None


@dataclass(frozen=True)
class Received:
    topic: str
    payload: bytes
    retained: bool
    received_at: float


News: TypeAlias = Connected | Disconnected | Acknowledged | Received


class Link(Protocol):
    def publish(self, topic: str, payload: bytes, *, retain: bool = False) -> Hashable:
        """Send at QoS 1. Nothing is kept or resent once the connection is lost."""

    def news(self) -> Iterator[News]:
        """What has happened since the last call, in order."""

    def reconnect(self) -> None: ...


class MqttLink:
    """paho's callbacks only queue news here, because an exception in one kills its thread."""

    def __init__(
        self,
        broker: Broker,
        client_id: str,
        topics: Sequence[str],
        wake: Callable[[], None],
    ) -> None:
        self._broker, self._client_id, self._topics, self._wake = broker, client_id, topics, wake
        self._news: deque[News] = deque()
        self._client: Client | None = None
        self._lost, self._closing = threading.Event(), threading.Event()
        self._thread: threading.Thread | None = None

    def open(self, will: Callable[[], tuple[str, bytes]] | None = None) -> None:
        self._thread = threading.Thread(target=self._keep_up, args=[will], name="mqtt", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        self._lost.set()
        if self._thread:
            self._thread.join(timeout=1)

    def publish(self, topic: str, payload: bytes, *, retain: bool = False) -> Hashable:
        if not (client := self._client):
            return object()  # Never acknowledged: news of the disconnection is on its way.
        return client, client.publish(topic, payload, qos=1, retain=retain).mid

    def news(self) -> Iterator[News]:
        return (self._news.popleft() for _ in range(len(self._news)))

    def reconnect(self) -> None:
        self._lost.set()

    def _tell(self, news: News) -> None:
        self._news.append(news)
        self._wake()

    def _keep_up(self, will: Callable[[], tuple[str, bytes]] | None) -> None:
        failures = 0
        while not self._closing.is_set():
            started = time.monotonic()
            self._tell(Disconnected(self._one_connection(will() if will else None)))
            has_lasted = time.monotonic() - started > RETRY_SECONDS[-1]
            failures = 0 if has_lasted else min(failures + 1, len(RETRY_SECONDS) - 1)
            self._closing.wait(RETRY_SECONDS[failures])

    def _one_connection(self, will: tuple[str, bytes] | None) -> str:
        """Connect, and stay connected for as long as possible. Returns why it ended."""
        faults: list[str] = []
        client = self._new_client(faults)
        if will:
            client.will_set(*will, qos=1, retain=True)
        self._lost.clear()
        try:
            client.connect(self._broker.host, self._broker.port, KEEPALIVE_SECONDS)
        except ssl.SSLCertVerificationError as error:
            return f"bad_certificate: {error.verify_message}. Check ca_file, the host and the date"
        except ssl.SSLError as error:
            return f"tls_failed: {error.reason}. Check the port and the client certificate"
        except OSError as error:
            return f"broker_unreachable: {error.strerror or error}. Check its address and network"
        self._client = client
        client.loop_start()
        if not self._closing.is_set():
            self._lost.wait()
        self._client = None
        # Shutting the socket frees paho's thread even when the broker has stopped reading.
        if not self._closing.is_set() and isinstance(wire := client.socket(), socket.socket):
            with suppress(OSError):
                wire.shutdown(socket.SHUT_RDWR)
        client.disconnect()
        client.loop_stop()
        return faults[0] if faults else "connection_lost: check the broker and the network"

    def _new_client(self, faults: list[str]) -> Client:
        # A new client for each connection, since paho would resend its whole queue at once.
        client = Client(
            CallbackAPIVersion.VERSION2,
            self._client_id,
            protocol=MQTTv5,
            reconnect_on_failure=False,
        )
        client.username_pw_set(self._broker.username, self._broker.password)
        client.max_inflight_messages_set(0)
        if self._broker.tls:
            client.tls_set_context(self._broker.tls)

        def on_connect(_: Client, __: Any, ___: Any, code: ReasonCode, ____: Any) -> None:
            if code.is_failure:
                name = "bad_login" if code.getName() in BAD_LOGIN else "connection_refused"
                faults.append(f"{name}: {code}. Check the username and password")
                self._lost.set()
            else:
                client.subscribe([(topic, 1) for topic in self._topics])

        def on_subscribe(*_: Any) -> None:
            self._tell(Connected())

        def on_publish(_: Client, __: Any, mid: int, code: ReasonCode, ___: Any) -> None:
            self._tell(Acknowledged((client, mid), str(code) if code.is_failure else None))

        def on_message(_: Client, __: Any, message: MQTTMessage) -> None:
            if len(self._news) < MOST_UNREAD:
                payload = bytes(message.payload[:LARGEST_PAYLOAD_BYTES])
                self._tell(Received(message.topic, payload, bool(message.retain), time.monotonic()))

        def on_socket_open(_: Client, __: Any, wire: Any) -> None:
            wire.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

        client.on_connect, client.on_subscribe = on_connect, on_subscribe
        client.on_publish, client.on_message = on_publish, on_message
        client.on_socket_open = on_socket_open
        client.on_disconnect = lambda *_: self._lost.set()
        return client
