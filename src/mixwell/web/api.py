"""The server's addresses: the page's own files, and the JSON API."""

import asyncio
import contextlib
import dataclasses
import json
from importlib import resources
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from mixwell.language import LANGUAGES
from mixwell.web.examples import PLAINTEXTS, example
from mixwell.web.guard import Limits, json_body, own_page_only, refusal
from mixwell.web.messages import Question
from mixwell.web.searches import BusyError, Searches

_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def application(searches: Searches, limits: Limits) -> ASGIApp:
    languages = {code: language.name for code, language in LANGUAGES.items()}
    routes = [
        *_file_routes(),
        Route(
            "/api/setup", JSONResponse({"languages": languages, "limits": dataclasses.asdict(limits)}), methods=["GET"]
        ),
        Route("/api/examples/{kind}", _example),
        Route("/api/crack", _Cracking(searches, limits), methods=["POST"]),
    ]
    return own_page_only(Starlette(routes=routes, exception_handlers={HTTPException: _refuse}))


def _file_routes() -> list[Route]:
    """Each file is read now and gets a fixed address, so that no request ever leads to the disk."""
    return [
        Route(f"/{file.name}".removesuffix("index.html"), Response(file.read_bytes(), media_type=kind), methods=["GET"])
        for file in (resources.files(__package__) / "static").iterdir()
        if (kind := _TYPES.get(file.name.rpartition(".")[2]))
    ]


def _example(request: Request) -> Response:
    kind = request.path_params["kind"]
    if kind not in PLAINTEXTS:
        raise HTTPException(404, f"there are examples of {', '.join(PLAINTEXTS)}")
    return JSONResponse({"text": example(kind)})


async def _refuse(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return refusal(error.status_code, error.detail)


@dataclasses.dataclass(frozen=True)
class _Cracking:
    """Answers a question with a line of JSON for each event. The search lives only as long as the connection."""

    searches: Searches
    limits: Limits

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        loop, events = asyncio.get_running_loop(), asyncio.Queue[dict[str, Any]]()

        def report(event: dict[str, Any]) -> None:
            with contextlib.suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(events.put_nowait, event)

        try:
            question = Question.read(await json_body(Request(scope, receive), self.limits.request_bytes))
            cancel = self.searches.start(question, report)
        except ValueError as error:
            raise HTTPException(400, str(error)) from None
        except BusyError as error:
            raise HTTPException(429, str(error)) from None
        except ClientDisconnect:
            return
        # Once the body has been read, the only message left is that the client has gone.
        leaving = asyncio.ensure_future(receive())
        leaving.add_done_callback(lambda _: cancel.set())
        try:
            await _stream(events, send)
        finally:
            leaving.cancel()


async def _stream(events: asyncio.Queue[dict[str, Any]], send: Send) -> None:
    event = await events.get()
    if "error" in event:
        raise HTTPException(event["status"], event["error"])
    await send({"type": "http.response.start", "status": 200, "headers": [(b"content-type", b"application/x-ndjson")]})
    while True:
        line = json.dumps(event, allow_nan=False, check_circular=False, separators=(",", ":")) + "\n"
        await send({"type": "http.response.body", "body": line.encode(), "more_body": "progress" in event})
        if "progress" not in event:
            return
        event = await events.get()
