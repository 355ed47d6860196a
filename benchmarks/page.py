"""What the page adds to the library's time, alone and while another tab searches. It needs Playwright and Chromium."""

import contextlib
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from statistics import median

import numpy as np
import psutil
from harness import header, row, run_parts, timed
from passages import enciphered, passage
from playwright.sync_api import sync_playwright

import mixwell

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
# Milliseconds from a click on Solve, or a typed letter, until the frame with the answer has been painted.
_TIME = """async (letter) => {
  const [result, cursor] = ["result", "cursor"].map((id) => document.getElementById(id));
  const answered = new Promise((resolve) => {
    const watch = new MutationObserver(() => result.ariaBusy === "false" && resolve(watch.disconnect()));
    watch.observe(result, { attributes: true });
  });
  const started = performance.now();
  if (letter) Object.assign(cursor, { value: letter }).dispatchEvent(new InputEvent("input"));
  else document.getElementById("solve").click();
  await answered;
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return performance.now() - started;
}"""
_ENTER = """async (text) => {
  document.getElementById("text").value = text;
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 30)));
}"""


@contextlib.contextmanager
def serving():
    """The command's process, and its page's address."""
    command = [sys.executable, "-m", "mixwell", "serve", "--port", "0", "--no-browser"]
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server, server.stdout.readline().strip()
        finally:
            server.send_signal(signal.SIGINT)


@contextlib.contextmanager
def opened():
    """The command's process, once it is warm, and a function that opens a tab on its page."""
    with serving() as (server, url), sync_playwright() as playwright:
        path = shutil.which(os.environ.get("MIXWELL_BROWSER", "chromium"))
        browser = playwright.chromium.launch(executable_path=path, args=_QUIET)

        def new_tab():
            tab = browser.new_page(viewport={"width": 1280, "height": 800})
            tab.goto(url)
            return tab

        until_idle(server)
        yield server, new_tab


def until_idle(server):
    """The seconds until the server is using no processor time."""
    started = time.perf_counter()
    while server.cpu_percent(0.05) > 0:
        pass
    return time.perf_counter() - started - 0.05


def ciphers(data, length, count):
    """Simple substitutions of held-out English. Long ones are several passages end to end."""
    rng = random.Random(f"page {length}")
    for _ in range(count):
        parts = [passage(data, rng, min(length, 1000), spaced=True) for _ in range(max(length // 1000, 1))]
        yield enciphered(" ".join(parts)[:length], rng)


def on_page(tab, text, letter):
    """The milliseconds to solve `text`, and to solve it again after its first symbol is pinned to `letter`."""
    tab.evaluate(_ENTER, text)
    solving = tab.evaluate(_TIME, None)
    tab.focus("#cursor")
    tab.wait_for_timeout(30)
    return solving, tab.evaluate(_TIME, letter)


def in_library(text):
    """The same two times for `crack`, and the letter."""
    mixwell.crack(text, rng=0)
    solving, solution = timed(lambda: mixwell.crack(text, rng=0))
    first = next(cell for cell in solution.cells() if cell.symbol)
    known = {"kind": solution.kind, "language": solution.language, "pins": {first.symbol: first.plain.lower()}}
    pinning, _ = timed(lambda: mixwell.crack(text, rng=0, **known, **vars(solution.form)))
    return 1000 * solving, 1000 * pinning, first.plain


def compare(tab, cases):
    """For solving and for pinning: the library's median, the page's, and the median and greatest difference."""
    pages = [on_page(tab, text, letter) for text, (*_, letter) in cases.items()]
    for column in (0, 1):
        library, page = (np.array([times[column] for times in side]) for side in (cases.values(), pages))
        yield [round(value) for value in (median(library), median(page), median(page - library), max(page - library))]


def overhead(data):
    header("characters", "action", "library, ms", "page, ms", "added, median", "added, worst")
    with opened() as (_, new_tab):
        tab = new_tab()
        for length, count in ((100, 11), (256, 11), (1000, 11), (10_000, 7), (100_000, 3)):
            cases = {text: in_library(text) for text in ciphers(data, length, count)}
            for action, figures in zip(("solve", "pin"), compare(tab, cases), strict=True):
                row(length, action, *figures)


def beside(data):
    """Ciphers of 256 characters while another tab searches noise; then how soon that search lets go."""
    cases = {text: in_library(text) for text in ciphers(data, 256, 11)}
    noise = np.random.default_rng(0).integers(150, size=(2, 700))
    with opened() as (server, new_tab):

        def searching(numbers, seconds):
            other = new_tab()
            other.fill("#text", " ".join(map(str, numbers)))
            other.click("#solve")
            other.wait_for_timeout(1000 * seconds)
            return other

        tab, other = new_tab(), searching(noise[0], 0.5)
        header("action", "library alone, ms", "page, ms", "added, median", "added, worst")
        for action, figures in zip(("solve", "pin"), compare(tab, cases), strict=True):
            row(action, *figures)
        assert other.is_visible("#stop"), "the other search ended too soon"
        print()
        header("ended by", "server idle after, s")
        other.click("#stop")
        row("Stop", until_idle(server))
        other = searching(noise[1], 3)
        assert other.is_visible("#stop"), "the other search ended too soon"
        other.close()
        row("closing the tab", until_idle(server))


def start(data):
    started = time.perf_counter()
    with serving() as (server, _):
        listening = time.perf_counter() - started
        header("listening after, s", "every kind warm after, s", "memory, MB")
        row(listening, listening + until_idle(server), round(server.memory_info().rss / 2**20))


if __name__ == "__main__":
    run_parts(__doc__, {"overhead": overhead, "beside": beside, "start": start})
