"""``mixwell serve``."""

import webbrowser
from importlib.util import find_spec
from typing import Annotated

import typer

from mixwell.cli import output

app = typer.Typer()

_EXTRA = ("starlette", "uvicorn", "pydantic")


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
        raise ValueError("the page needs the extra 'web'; install it with: pip install '.[web]' in mixwell's folder")

    from mixwell.web import Server

    server = Server(port)
    output.note(f"mixwell is at {server.url} (Ctrl-C stops it)")
    if not no_browser:
        webbrowser.open(server.url)
    server.run()
