import contextlib
import os
import shutil
import threading
import time

import numpy as np
import pytest

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def _lacking(what):
    if os.environ.get("MIXWELL_REQUIRE_BROWSER"):
        pytest.fail(f"MIXWELL_REQUIRE_BROWSER is set, and the browser tests need {what}", pytrace=False)
    pytest.skip(f"the browser tests need {what}")


@contextlib.contextmanager
def _serving(**limits):
    from mixwell.web import Limits, Server

    server = Server(limits=Limits(**limits))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield server
    finally:
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="package")
def server():
    with _serving() as server:
        yield server


@pytest.fixture
def serve():
    """Start a server with other limits."""
    with contextlib.ExitStack() as stack:
        yield lambda **limits: stack.enter_context(_serving(**limits))


@pytest.fixture(scope="package")
def endless():
    """Random numbers, on which a homophonic search spends all the time that it is given."""
    from mixwell import crack

    text = " ".join(map(str, np.random.default_rng(0).integers(90, size=300)))
    question = {"text": text, "kind": "homophonic", "language": "en"}
    crack(**question, steps=1)  # so that no test's patience is spent on compiling
    return question | {"time_limit": 100}


@pytest.fixture
def eventually():
    def wait(condition, seconds=30):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    return wait


@pytest.fixture(scope="module")
def browser():
    try:
        from playwright.sync_api import expect, sync_playwright
    except ImportError:
        _lacking("Playwright: pip install playwright")
    names = [name] if (name := os.environ.get("MIXWELL_BROWSER")) else ["chromium", "chromium-browser", "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        _lacking("Chromium on PATH, or its path in MIXWELL_BROWSER")
    expect.set_options(timeout=60_000)  # a first search may have to compile
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_QUIET)
