"""``mixwell serve``."""

import contextlib
import sys
import threading
from importlib.util import find_spec
from typing import Annotated

import typer

from mixwell.cli import output

app = typer.Typer()

_EXTRA = ("pydantic", "starlette", "uvicorn")


@app.command()
def serve(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="Where to listen; 0 is any free port.")
    ] = 8408,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the page's address.")] = False,
) -> None:
    """Solve ciphers on a page in your browser.

    The page works offline, and only this computer can reach it. Ctrl-C stops the server.
    """
    if not all(map(find_spec, _EXTRA)):
        raise ValueError("the page needs the extra 'web'; in mixwell's folder, run: pip install '.[web]'")

    import webbrowser

    from mixwell.web import Server

    server = Server(port)
    # A response takes the interpreter's lock several times, and a search may hold it for this long each time.
    sys.setswitchinterval(0.0005)
    with contextlib.suppress(KeyboardInterrupt), contextlib.closing(server.searches):
        print(server.url, flush=True)
        output.note("The page is at this address until you press Ctrl-C.")
        if not no_browser:
            # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.searches.warm_up()
        server.run()
