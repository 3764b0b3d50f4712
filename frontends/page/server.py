"""The page over HTTP, for this account's browser alone."""

import asyncio
import json
import socket
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from hmac import compare_digest
from pathlib import Path
from threading import Event

import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ...common.problems import HouseruleError
from . import requests, views
from .game import Game

USUAL_PORT = 8020
MOST_BYTES = 1_000_000
MOST_BYTES_WITH_TEXT = 10_000_000
"""For any request that may carry unsaved rule files."""
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
    "Referrer-Policy": "same-origin",
}
# Not left to `mimetypes`: the Windows registry may call a script plain text, which a browser won't run.
_CONTENT_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_NO_SECRET = "Open the whole address that `houserule serve` printed, with the secret at its end."


class _Abandoned(Exception):
    """No one is waiting for these odds or examples any more."""


def _guarded(app: ASGIApp, secret: str) -> ASGIApp:
    """Another site may point its own name at this computer, or have the browser post here; and any account may connect.

    Every path starts with the secret. A cookie would not do, as a browser sends those to every port.
    """

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        headers = Request(scope).headers
        host = headers.get("host", "")
        name, _, port = host.partition(":")
        is_local = name.lower() in ("127.0.0.1", "localhost") and (port.isdecimal() or not port)
        is_own = headers.get("origin", f"http://{host}") == f"http://{host}"
        first, slash, _ = scope["path"][1:].partition("/")
        answer = app
        if not (is_local and is_own):
            answer = PlainTextResponse("Only this computer's own page may ask.", 403)
        elif not compare_digest(first.encode(errors="replace"), secret.encode()):
            answer = PlainTextResponse(_NO_SECRET, 403)
        elif not slash:
            answer = RedirectResponse(f"/{secret}/")
        await answer({**scope, "root_path": f"/{secret}"}, receive, send_with_headers)

    return guard


def _json(reply: views.Reply, status: int = 200) -> Response:
    return Response(json.dumps(reply), status, media_type="application/json")


def _error(message: str, status: int) -> Response:
    return _json(views.refusal(HouseruleError(message)), status)


def _endpoint(
    answer: Callable[[Request, bytes], Awaitable[views.Reply]], most_bytes: int
) -> Callable[[Request], Awaitable[Response]]:
    async def endpoint(request: Request) -> Response:
        if request.headers.get("content-type") != "application/json":  # Which another site's form can't send.
            return _error("The request must be JSON.", 415)
        body = b""
        try:
            async for chunk in request.stream():
                if len(body := body + chunk) > most_bytes:
                    return _error(f"This is over the limit of {most_bytes:,} bytes for a request.", 413)
            reply = await answer(request, body)
        except (requests.NotARequest, ClientDisconnect):
            return _error("This request is not one that the page makes. Reload the page.", 400)
        except _Abandoned:
            return _error("The work was abandoned.", 422)
        return _json(reply, 422 if "error" in reply else 200)

    return endpoint


def _static(path: str, file: Path) -> Route:
    content, type = file.read_bytes(), _CONTENT_TYPES[file.suffix]
    return Route(path, lambda _: Response(content, media_type=type))


def application(game: Game, secret: str, stopping: Callable[[], bool]) -> Starlette:
    in_hand: list[Request] = []

    async def quick(name: str, request: Request, body: bytes) -> views.Reply:
        in_hand.append(request)
        try:
            return await run_in_threadpool(requests.answer, game, name, body, lambda *_: None)
        finally:
            in_hand.pop()

    async def slow(name: str, request: Request, body: bytes) -> views.Reply:
        gone = Event()

        def progress(doing: str, share: float) -> None:
            while in_hand and not gone.wait(0.01):
                pass  # Odds give way to play.
            if gone.is_set() or stopping():
                raise _Abandoned

        # With the body read, the only message still to come is that the browser has hung up.
        watching = asyncio.ensure_future(request.receive())
        watching.add_done_callback(lambda _: gone.set())
        try:
            return await run_in_threadpool(requests.answer, game, name, body, progress)
        finally:
            watching.cancel()

    answers = {name: partial(slow if name in requests.SLOW else quick, name) for name in requests.NAMES}
    limits = dict.fromkeys(answers, MOST_BYTES_WITH_TEXT) | dict.fromkeys(["state", "sheet", "act"], MOST_BYTES)
    static = Path(__file__).with_name("static")
    routes = [
        *(Route(f"/{name}", _endpoint(answer, limits[name]), methods=["POST"]) for name, answer in answers.items()),
        _static("/", static / "index.html"),
        *(_static(f"/{file.name}", file) for file in static.iterdir() if file.suffix in _CONTENT_TYPES),
    ]
    return Starlette(routes=routes, middleware=[Middleware(_guarded, secret)])


def listen(port: int | None) -> socket.socket:
    if port is None:
        with suppress(OSError):
            return socket.create_server(("127.0.0.1", USUAL_PORT))
    try:
        return socket.create_server(("127.0.0.1", port or 0))
    except OSError:
        raise HouseruleError(
            f"Port {port} is taken, or isn't yours to use. Give another, or leave out --port."
        ) from None


def serve(game: Game, listener: socket.socket, secret: str) -> None:
    # While odds are worked out, any other request waits this long for Python's lock each time that it touches a file.
    sys.setswitchinterval(0.0002)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    app = application(game, secret, lambda: server.should_exit)
    config = uvicorn.Config(app, log_level="warning", ws="none", lifespan="off", proxy_headers=False)
    server: uvicorn.Server = uvicorn.Server(config)
    game.refresh()
    with suppress(KeyboardInterrupt):
        server.run([listener])
