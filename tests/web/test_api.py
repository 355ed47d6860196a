import contextlib
import http.client
import json
import signal
import subprocess
import sys
import threading
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mixwell
from mixwell.cipher import KINDS
from mixwell.language import LANGUAGES
from mixwell.web.examples import PLAINTEXTS, example

CIPHER = example("substitution")


@contextlib.contextmanager
def opened(server, path, body=None, **headers):
    with contextlib.closing(http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=100)) as connection:
        body = json.dumps(body) if isinstance(body, dict) else body
        connection.request(
            "GET" if body is None else "POST", path, body, {"Content-Type": "application/json"} | headers
        )
        yield connection.getresponse()


def request(server, path, body=None, **headers):
    """The status, and the last line's JSON."""
    with opened(server, path, body, **headers) as response:
        return response.status, json.loads(response.read().splitlines()[-1])


def answer_to(server, **question):
    status, last = request(server, "/api/crack", {"rng": 0} | question)
    assert status == 200, last
    return last["answer"]


def letters(text):
    return "".join(filter(str.isalpha, text)).lower()


def test_the_answer_is_the_librarys(server, tmp_path):
    answer, solution = answer_to(server, text=CIPHER, cribs=["ship"]), mixwell.crack(CIPHER, cribs=["ship"], rng=0)
    assert (answer["plaintext"], answer["confidence"]) == (solution.plaintext, solution.confidence)
    assert answer["cells"] == [list(cell) for cell in solution.cells()]
    assert tuple(other["plaintext"] for other in answer["alternatives"]) == solution.alternatives
    (tmp_path / "key.json").write_text(answer["key_document"], "utf-8")
    assert mixwell.decrypt(CIPHER, mixwell.load_key(tmp_path / "key.json")) == solution.plaintext


@pytest.mark.parametrize("kind", KINDS)
def test_each_example_is_solved_unaided(server, kind):
    answer = answer_to(server, text=request(server, f"/api/examples/{kind}")[1]["text"])
    assert (answer["kind"], answer["language"], answer["solved"]) == (kind, "en", True)
    assert letters(answer["plaintext"]) == letters(PLAINTEXTS[kind])


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("substitution", CIPHER),
        ("homophonic", example("homophonic")),
        ("vigenere", mixwell.encrypt("Go to the red box at ten", "lantern", kind="vigenere")),
        ("columnar", mixwell.encrypt("sendhelptoday", "5,3,1,2,6,4", kind="columnar")),
    ],
    ids=lambda value: value[:12],
)
def test_the_pins_of_an_alternative_adopt_it(server, kind, text):
    answer = answer_to(server, text=text, kind=kind, language="en")
    other = answer["alternatives"][0]
    adopted = answer_to(server, text=text, kind=kind, language="en", pins=other["pins"], **answer["form"])
    assert adopted["plaintext"] == other["plaintext"] != answer["plaintext"]


def test_setup_gives_languages_and_limits(server):
    setup = request(server, "/api/setup")[1]
    assert list(setup["languages"]) == list(LANGUAGES)
    assert setup["limits"] == {"request_bytes": 1_000_000, "characters": 100_000, "seconds": 120, "searches": 4}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"text": " \n"}, "empty"),
        ({}, "'text'"),
        ({"text": 3}, "'text'"),
        ({"text": "\ud800"}, "Invalid JSON"),
        ({"text": "x" * 100_001}, "limit is 100,000"),
        ({"text": CIPHER, "kind": "enigma"}, "no kind of cipher"),
        ({"text": CIPHER, "language": "models/en.model"}, "no model is bundled"),
        ({"text": CIPHER, "model": "mine.model"}, "'model' is not accepted"),
        ({"text": CIPHER, "jobs": 1000}, "'jobs' is not accepted"),
        ({"text": CIPHER, "time_limit": 121}, "at most 120 s"),
        ({"text": CIPHER, "cribs": [["the", -1]]}, "'cribs'"),
        ({"text": CIPHER, "cribs": ["the"] * 501}, "at most 500"),
        ({"text": CIPHER, "kind": "substitution", "pins": {"j": "t", "q": "t"}}, "cannot be both"),
        (b"[" * 100_000, "Invalid JSON"),
        (b"\xff\xfe", "Invalid JSON"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_question_is_refused_with_its_cause(server, body, cause):
    status, reply = request(server, "/api/crack", body)
    assert status == 400
    assert cause in reply["error"]


@given(
    st.dictionaries(
        st.sampled_from(["kind", "symbols", "spaces", "no_self", "pins", "cribs", "rng"]),
        st.recursive(
            st.none() | st.booleans() | st.integers() | st.floats() | st.text("jqr té<", max_size=3),
            lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("jq1", max_size=1), inner, max_size=2),
        ),
        max_size=2,
    )
)
def test_no_question_breaks_the_server(server, fields):
    status, last = request(server, "/api/crack", {"text": CIPHER, "kind": "substitution", "language": "en"} | fields)
    assert (status, *last) in [(200, "answer"), (400, "error")]


@pytest.mark.parametrize("path", ["/", "/api/setup", "/api/crack"])
@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(server, path, headers):
    status, reply = request(server, path, {"text": CIPHER} if "crack" in path else None, **headers)
    assert status == 403
    assert "answers only" in reply["error"]


def test_it_listens_on_loopback_and_answers_its_own_page(server):
    assert request(server, "/api/setup", Host="localhost:9000", Origin="http://localhost:9000")[0] == 200
    assert [socket.getsockname()[0] for one in server.servers for socket in one.sockets] == ["127.0.0.1"]
    with opened(server, "/") as page:
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    assert request(server, "/api/crack", {"text": CIPHER}, **{"Content-Type": "text/plain"})[0] == 415


@pytest.mark.parametrize("path", ["/api.py", "/../api.py", "/%2e%2e/api.py", "/static/page.js", "/api/examples/x"])
def test_no_address_leads_to_a_file(server, path):
    assert request(server, path)[0] == 404


def test_a_large_request_is_refused_with_or_without_its_length(serve):
    server, body = serve(request_bytes=1000), json.dumps({"text": "x" * 1000}).encode()
    for sent in (body, iter([body[:600], body[600:]])):
        status, reply = request(server, "/api/crack", sent)
        assert status == 413
        assert "1,000 bytes" in reply["error"]


def test_a_search_ends_at_the_time_limit(serve, endless):
    answer = answer_to(serve(seconds=0.05), **endless | {"time_limit": None})
    assert (answer["stopped"], answer["solved"]) == ("time limit", False)
    assert "limit of 0.05 s" in answer["reason"]


def test_searches_are_few_and_end_with_their_connection(serve, endless, eventually):
    server = serve(searches=1)
    with opened(server, "/api/crack", endless) as response:
        progress = json.loads(response.readline())["progress"]
        assert progress["best"]["log_likelihood"] == progress["log_likelihood"]
        status, reply = request(server, "/api/crack", {"text": CIPHER})
        assert (status, server.searches.running) == (429, 1)
        assert "searches at once" in reply["error"]
    eventually(lambda: not server.searches.running)
    assert answer_to(server, text=CIPHER)["solved"]


def test_stopping_the_server_gives_the_best_so_far(serve, endless):
    server = serve()
    with opened(server, "/api/crack", endless) as response:
        server.should_exit = True
        assert json.loads(response.read().splitlines()[-1])["answer"]["stopped"] == "interrupted"


def test_a_failure_of_the_solver_is_logged_and_frees_its_place(serve, monkeypatch, caplog):
    monkeypatch.setattr("mixwell.cipher.cracking.crack", lambda **_: 1 / 0)
    server = serve(searches=1)
    assert [request(server, "/api/crack", {"text": CIPHER})[0] for _ in range(2)] == [500, 500]
    assert "ZeroDivisionError" in caplog.text


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C cannot be sent to one process")
def test_the_command_serves_until_ctrl_c():
    command = [sys.executable, "-m", "mixwell", "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert request(SimpleNamespace(url=process.stdout.readline().strip()), "/api/setup")[0] == 200
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 0


def test_the_command_opens_the_browser(command, monkeypatch):
    visited, asked = [], threading.Event()
    monkeypatch.setattr("webbrowser.open", lambda url: (visited.append(url), asked.set()))
    monkeypatch.setattr("mixwell.web.Server.run", lambda server: asked.wait(30))
    monkeypatch.setattr("sys.setswitchinterval", lambda seconds: None)
    assert command("serve", "--port", 0).out.split() == visited


def test_the_command_names_a_port_in_use(command, server):
    outcome = command("serve", "--no-browser", "--port", urlsplit(server.url).port)
    assert outcome.status == 2
    assert "in use; choose another with --port" in outcome.err


def test_without_the_extra_the_command_says_how_to_install_it(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "uvicorn", None)
    outcome = command("serve")
    assert outcome.status == 2
    assert "pip install '.[web]'" in outcome.err
