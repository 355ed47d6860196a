"""Who may ask, and for how much."""

import re
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

# Any port will do, so that the page can be reached through an SSH tunnel.
_OWN_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?", re.IGNORECASE)

#: Sent with every response. The browser then loads nothing from elsewhere, and refuses to turn any text into markup.
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Limits:
    """The most that a request may hold, that a search may take, and that may search at once."""

    request_bytes: int = 1_000_000
    characters: int = 100_000
    seconds: float = 120
    searches: int = 4


def refusal(status: int, message: str) -> JSONResponse:
    return JSONResponse({"error": message}, status)


def own_page_only(app: ASGIApp) -> ASGIApp:
    """Refuse other sites' pages: by Origin, and by Host if their name has been pointed at this computer."""

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        host, respond = headers.get("host", ""), app
        if not _OWN_HOST.fullmatch(host):
            respond = refusal(403, "this server answers only to the names 127.0.0.1 and localhost")
        elif headers.get("origin") not in (None, f"http://{host}"):
            respond = refusal(403, "this server answers only to its own page, and the request came from another")
        await respond(scope, receive, send)

    return guarded


async def json_body(request: Request, limit: int) -> bytes:
    """A request's body, which is read no further than `limit` bytes."""
    # A form on another site cannot send this type.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "the request must have Content-Type: application/json")
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise HTTPException(413, f"the request is past the limit of {limit:,} bytes; use the command mixwell crack")
    return bytes(body)
