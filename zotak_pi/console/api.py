"""The one API behind the pages and the staff commands."""

import base64
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
)
from pydantic_core import to_json
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from zotak_pi.audit.hands import find_hand, hand_detail
from zotak_pi.audit.history import recent_hands
from zotak_pi.console.guard import Guard
from zotak_pi.console.lessons import LessonDesk
from zotak_pi.console.sessions import NotLoggedInError, Sessions, TooSoonError
from zotak_pi.console.setup import SetupDesk
from zotak_pi.errors import ZotakError
from zotak_pi.game.cards import Card
from zotak_pi.game.inputs import LONGEST_REASON, Action, Order
from zotak_pi.game.paytable import SQUARES
from zotak_pi.game.places import Place, box_numbered
from zotak_pi.game.results import Outcome
from zotak_pi.journal.reader import JournalReader, read_journal
from zotak_pi.table.inbox import await_answer
from zotak_pi.table.loop import Table
from zotak_pi.vision.pictures import png

PAGES = Path(__file__).with_name("pages")
HANG_SECONDS = 3
STATUS_CODES: dict[type, int] = {NotLoggedInError: 401, TooSoonError: 429}

Whole = Annotated[int, Field(ge=0, lt=2**62)]
CardName = Annotated[Card, BeforeValidator(lambda name: Card.parse(str(name)))]
Controls: TypeAlias = Mapping[str, Callable[[], None]]
"""What a simulated table lets anyone do, by name. A real table has none."""


class Credentials(BaseModel):
    name: str = Field(max_length=200)
    secret: str = Field(max_length=1000)


class OrderForm(BaseModel):
    model_config = ConfigDict(extra="forbid")

    action: Action
    hand: Annotated[str, Field(max_length=64)] | None
    reason: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_REASON)
    ]
    burns: tuple[CardName, ...] = ()
    outcome: Outcome = Outcome.RESOLVED


class LessonAnswer(BaseModel):
    specimen: Whole
    card: CardName | None


class DeckName(BaseModel):
    name: str


class PageOfHands(BaseModel):
    count: Whole
    before: Whole | None = None


class OneHand(BaseModel):
    hand: str


class OneBox(BaseModel):
    box: Literal[2, 3]


@dataclass(frozen=True)
class Call:
    body: bytes = field(repr=False)
    token: str = field(repr=False)
    name: str
    """The last part of the path, where a route has one."""
    is_owner: bool
    """It came over the Unix socket, which only the state folder's owner can open."""


@dataclass
class Api:
    table: Table
    sessions: Sessions
    setup: SetupDesk
    lessons: LessonDesk
    controls: Controls
    idle_seconds: Callable[[], float]
    """How long it is since the loop last made a step."""

    def view(self, _: Call) -> object:
        if self.idle_seconds() > HANG_SECONDS:
            raise ZotakError("the table's loop has stopped: restart the service")
        squares = [{"id": square.id, "name": square.name} for square in SQUARES]
        return vars(self.table.view) | {"squares": squares, "controls": list(self.controls)}

    def login(self, call: Call) -> object:
        given = Credentials.model_validate_json(call.body)
        token, name = self.sessions.log_in(given.name, given.secret)
        return {"token": token, "name": name}

    def logout(self, call: Call) -> None:
        self.sessions.log_out(call.token)

    def order(self, call: Call) -> None:
        supervisor = self.sessions.supervisor(call.token)
        order = Order(**dict(OrderForm.model_validate_json(call.body)))
        await_answer(self.table.inbox.order(order, supervisor))

    def history(self, call: Call) -> object:
        with self._journal_for(call) as journal:
            page = PageOfHands.model_validate_json(call.body)
            return recent_hands(journal, page.count, page.before)

    def hand(self, call: Call) -> object:
        with self._journal_for(call) as journal:
            return hand_detail(
                journal, find_hand(journal, OneHand.model_validate_json(call.body).hand)
            )

    def look(self, call: Call) -> object:
        return self.setup.look(self.sessions.supervisor(call.token), _box_in(call))

    def calibrate(self, call: Call) -> object:
        return self.setup.calibrate(self.sessions.supervisor(call.token), _box_in(call))

    def empty(self, call: Call) -> None:
        self.setup.learn_empty(self.sessions.supervisor(call.token), _box_in(call))

    def frame(self, call: Call) -> object:
        picture = self.setup.picture(self.sessions.supervisor(call.token), _box_in(call))
        return base64.b64encode(png(picture)).decode()

    def lesson(self, call: Call) -> object:
        supervisor = self.sessions.supervisor(call.token)
        match call.name:
            case "watch":
                return self.lessons.watch(supervisor, _box_in(call))
            case "begin":
                self.lessons.begin()
            case "answer":
                self.lessons.answer(**dict(LessonAnswer.model_validate_json(call.body)))
            case "save":
                self.lessons.save(supervisor, DeckName.model_validate_json(call.body).name)
            case _:
                raise ZotakError("a lesson can begin, watch, answer or save")
        return None

    def control(self, call: Call) -> None:
        if call.name not in self.controls:
            raise ZotakError("this table has no such simulated control: use its real buttons")
        self.controls[call.name]()

    def _journal_for(self, call: Call) -> AbstractContextManager[JournalReader]:
        if not call.is_owner:
            self.sessions.supervisor(call.token)
        return read_journal(self.table.journal.folder)


def _box_in(call: Call) -> Place:
    return box_numbered(OneBox.model_validate_json(call.body).box)


def web_app(api: Api, *, is_owner: bool) -> ASGIApp:
    def route(path: str, method: str, handler: Callable[[Call], object]) -> Route:
        return Route(f"/api/{path}", _endpoint(handler, is_owner=is_owner), methods=[method])

    posts = [api.login, api.logout, api.order, api.history, api.hand]
    posts += [api.look, api.calibrate, api.empty, api.frame]
    routes = [
        Route("/", RedirectResponse("/dealer")),
        *(Route(f"/{page}", partial(_page, page)) for page in ("dealer", "display", "supervisor")),
        Mount("/pages", StaticFiles(directory=PAGES)),
        route("view", "GET", api.view),
        route("lesson/{name}", "POST", api.lesson),
        route("control/{name}", "POST", api.control),
        *(route(handler.__name__, "POST", handler) for handler in posts),
    ]
    return Guard(Starlette(routes=routes))


async def _page(name: str, _: Request) -> Response:
    return FileResponse(PAGES / f"{name}.html")


def _endpoint(
    handler: Callable[[Call], object], *, is_owner: bool
) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        body = await request.body() if request.method == "POST" else b""
        call = Call(body, token, request.path_params.get("name", ""), is_owner)
        try:
            return Response(
                to_json(await run_in_threadpool(handler, call)), media_type="application/json"
            )
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(str(part) for part in problem["loc"] if isinstance(part, str))
            message = problem["msg"].removeprefix("Value error, ")
            return JSONResponse({"error": f"{place or 'request'}: {message}"}, 400)
        except ZotakError as error:
            return JSONResponse({"error": str(error)}, STATUS_CODES.get(type(error), 409))

    return endpoint
