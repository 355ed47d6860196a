"""The page, in headless Chromium."""

import contextlib
import json

import pytest

import mixwell
from mixwell.cipher import KINDS
from mixwell.cipher.ciphertext import SPACES, SYMBOLS
from mixwell.web.examples import PLAINTEXTS, example

with contextlib.suppress(ImportError):  # the `browser` fixture then says what is missing
    from playwright.sync_api import expect

PLAIN, CIPHER = PLAINTEXTS["substitution"], example("substitution")
JOKE = sum(map(str.isalpha, PLAIN[: PLAIN.index("joke")]))


@pytest.fixture(scope="module")
def tab(browser):
    """One tab serves most tests, since opening it takes longer than they do."""
    return browser.new_context(permissions=["clipboard-read", "clipboard-write"]).new_page()


@pytest.fixture
def page(tab, server):
    """The page, freshly loaded. No test may make it throw, or reach for another server."""
    faults = []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "request": lambda request: server.url[:-1] in request.url or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1200, "height": 800})
    tab.goto(server.url)
    tab.wait_for_selector("#language [value=de]", state="attached")
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not faults


def paste(page, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.press("#text", "ControlOrMeta+a")
    page.press("#text", "ControlOrMeta+v")


def reading(page):
    """The plaintext, once the search is over."""
    expect(page.locator("#result")).to_have_attribute("aria-busy", "false")
    return page.text_content("#plaintext")


def type_at(page, position, letters):
    page.click(f"[data-position='{position}']")
    page.keyboard.type(letters)


def chips(page):
    return [text.removesuffix("×") for text in page.locator(".chip").all_text_contents()]


def start_long_search(page, endless):
    """The page's request is given a time limit, so that only being stopped can end the search."""
    page.route("**/api/crack", lambda route: route.continue_(post_data=json.dumps(endless)), times=1)
    page.fill("#text", endless["text"])
    page.click("#solve")
    expect(page.locator("#facts")).to_contain_text("Best so far: Homophonic")


def test_paste_and_solve(page):
    paste(page, CIPHER)
    assert reading(page) == PLAIN
    assert page.text_content("#verdict") == "Solved"
    assert page.text_content("#facts").startswith("Simple substitution in English · confidence")
    pairs = page.locator("#cells .cell").all_text_contents()
    assert pairs == [symbol + letter for symbol, letter in zip(CIPHER, PLAIN, strict=True) if letter != " "]
    cell, letter = (page.locator(f"[data-position='{JOKE}']{inner}").bounding_box() for inner in ("", " b"))
    assert (letter["x"], letter["width"]) == (cell["x"], cell["width"])
    assert letter["y"] > cell["y"]
    expect(page.locator(f"[data-position='{JOKE}'] b")).to_have_css("border-bottom-style", "dotted")
    expect(page.locator("[data-position='0'] b")).to_have_css("border-bottom-style", "none")


def test_pin_solve_again_and_undo(page):
    paste(page, CIPHER)
    reading(page)
    page.click(f"[data-position='{JOKE}']")
    assert page.locator("#cursor").bounding_box() == pytest.approx(
        page.locator(f"[data-position='{JOKE}']").bounding_box(), abs=1
    )
    page.keyboard.type("W")
    assert reading(page) == PLAIN.replace("joke", "woke")
    assert page.locator("#cells .pinned").all_text_contents() == [CIPHER[PLAIN.index("joke")] + "w"]

    # The letter leaves the symbol that had it, and the rest of the key makes way.
    type_at(page, 0, "w")
    assert reading(page).startswith("W")
    assert chips(page) == [f"{CIPHER[0].lower()} = w"]
    page.click("#undo")
    assert reading(page) == PLAIN.replace("joke", "woke")
    page.click(".chip")
    assert (reading(page), chips(page)) == (PLAIN, [])


def test_an_alternative_is_one_click_away(page):
    paste(page, CIPHER)
    reading(page)
    other = page.locator(".alternative").first
    passage = other.locator(".excerpt").text_content().strip("… ")
    assert passage not in PLAIN
    other.click()
    assert passage in reading(page)


def test_by_keyboard_alone(page):
    page.focus("#text")
    page.keyboard.insert_text(CIPHER)
    page.keyboard.press("Control+Enter")
    reading(page)
    for _ in range(25):
        if page.evaluate("document.activeElement.id") != "cursor":
            page.keyboard.press("Tab")
    for key in ("ArrowDown", "ArrowUp", "End", "ArrowLeft", "Home", "ArrowRight", "Enter", "e"):
        page.keyboard.press(key)
    assert (reading(page), chips(page)) == (PLAIN, [f"{CIPHER[1]} = h", f"{CIPHER[2]} = e"])
    assert page.text_content("#selected").startswith(f"Symbol 4, {CIPHER[4]}, reads l")
    page.keyboard.press("Backspace")
    assert (reading(page), chips(page)) == (PLAIN, [f"{CIPHER[1]} = h"])
    page.keyboard.press("Control+z")
    assert len(chips(page)) == 2


def test_a_letter_typed_in_a_vigenere_cipher_holds_at_its_place_only(page):
    page.click("#examples [value=vigenere]")
    expect(page.locator("#plaintext")).to_have_text(PLAINTEXTS["vigenere"])
    reading(page)
    with page.expect_request("**/api/crack") as sent:
        type_at(page, 3, "g")
    assert (sent.value.post_data_json["cribs"], sent.value.post_data_json["pins"]) == ([["g", 3]], {})
    assert (reading(page), chips(page)) == (PLAINTEXTS["vigenere"], ["no. 4 = g"])
    assert page.locator("#cells .pinned").count() == 1
    page.select_option("#kind", "beaufort")
    expect(page.locator("#facts")).to_contain_text("Beaufort")
    assert not chips(page)


def test_cribs_and_choices(page):
    menus = {"kind": KINDS, "symbols": SYMBOLS, "spaces": SPACES}
    for name, values in menus.items():
        assert page.eval_on_selector_all(f"#{name} option", "all => all.map(one => one.value)") == ["auto", *values]
    page.select_option("#kind", "substitution")
    page.select_option("#language", "en")
    paste(page, CIPHER)
    reading(page)
    page.fill("#crib", "coke")
    page.press("#crib", "Enter")
    assert (reading(page), chips(page)) == (PLAIN.replace("joke", "coke"), ["“coke”"])

    page.fill("#crib", "zzzz")
    page.press("#crib", "Enter")
    expect(page.locator("#error")).to_contain_text("'zzzz' fits nowhere")
    assert (reading(page), chips(page)) == (PLAIN.replace("joke", "coke"), ["“coke”"])


def test_open_a_file_copy_the_text_and_download_the_key(page):
    saved = f"\ufeff{CIPHER}\r\n\r\n".encode()
    page.set_input_files("#file", {"name": "cipher.txt", "mimeType": "text/plain", "buffer": saved})
    expect(page.locator("#plaintext")).to_have_text(PLAIN)
    reading(page)
    page.click("#copy")
    expect(page.locator("#copy")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()").strip() == PLAIN
    with page.expect_download() as download:
        page.click("#download")
    assert mixwell.decrypt(CIPHER, mixwell.load_key(download.value.path())) == PLAIN


def test_letters_left_in_clear_are_passed_over(page):
    page.click("summary")
    page.select_option("#symbols", "a-z")
    paste(page, mixwell.encrypt(f"Café: {PLAIN}", mixwell.random_key(rng=1)))
    reading(page)
    type_at(page, 2, "ft")
    assert (reading(page), chips(page)[1]) == (f"Café: {PLAIN}", f"{CIPHER[0].lower()} = t")


def test_a_long_text_is_shown_in_parts(page):
    plain = "\n".join(list(PLAINTEXTS.values()) * 3)
    paste(page, mixwell.encrypt(plain, mixwell.random_key(rng=2)))
    parts = [reading(page)]
    while page.is_enabled("#later"):
        page.click("#later")
        parts.append(reading(page))
    assert len(parts) > 1
    assert " ".join(parts).split() == plain.split()
    page.press("#cursor", "Home")
    assert reading(page) == parts[0]


def test_stop(page, server, endless, eventually):
    start_long_search(page, endless)
    expect(page.locator("#trace")).to_contain_text("Log-likelihood -")
    assert page.get_attribute("#trace path", "d").startswith("M")
    assert server.searches.running
    page.click("#stop")
    assert len(reading(page).replace(" ", "")) == 300
    assert (page.text_content("#verdict"), page.is_visible("#stop")) == ("Stopped", False)
    eventually(lambda: not server.searches.running)


def test_another_tab_can_search_and_closing_it_frees_the_processor(page, server, endless, eventually):
    other = page.context.new_page()
    other.goto(server.url)
    start_long_search(other, endless)
    page.bring_to_front()
    paste(page, CIPHER)
    assert (reading(page), server.searches.running) == (PLAIN, 1)
    other.close()
    eventually(lambda: not server.searches.running)


def test_bad_input(page):
    page.click("#solve")
    expect(page.locator("#error")).to_have_text("The ciphertext is empty.")
    for content, cause in [
        ("déjà".encode("cp1252"), "not UTF-8"),
        (CIPHER.encode("utf-16-le"), "not UTF-8"),
        (b"x" * 1_000_001, "limit of 1,000,000 bytes"),
    ]:
        page.evaluate("document.getElementById('error').textContent = ''")
        page.set_input_files("#file", {"name": "cipher.txt", "mimeType": "text/plain", "buffer": content})
        expect(page.locator("#error")).to_contain_text(cause)
    paste(page, CIPHER)
    assert (reading(page), page.is_visible("#error")) == (PLAIN, False)
    type_at(page, 0, "7")
    expect(page.locator("#error")).to_contain_text("not one letter")
    assert (reading(page), chips(page)) == (PLAIN, [])

    page.route("**/api/crack", lambda route: route.abort(), times=1)
    page.click("#solve")
    expect(page.locator("#error")).to_contain_text("The server does not answer")


def test_markup_stays_text(page):
    # The markup is in the ciphertext as typed, and comes out of it deciphered too.
    markup = "<img src=x onerror=alert(1)> <script>alert(2)</script> &amp;"
    plain = f"{PLAINTEXTS['homophonic']} {markup} {PLAINTEXTS['beaufort']}"
    text = mixwell.encrypt(plain, mixwell.random_key(rng=3)) + " <i>x</i>"
    page.click("summary")
    page.select_option("#symbols", "letters")
    paste(page, text)
    assert markup in reading(page)
    assert "".join(pair[0] for pair in page.locator("#cells .cell").all_text_contents()) == text.replace(" ", "")
    page.fill("#crib", "<i>7</i>")
    page.press("#crib", "Enter")
    expect(page.locator("#error")).to_contain_text("<i>7</i>")
    assert page.locator("main img, main script, main i").count() == 0


def test_phone_width_in_light_and_dark(page):
    page.set_viewport_size({"width": 320, "height": 600})
    page.click("#examples [value=homophonic]")
    expect(page.locator("#verdict")).to_have_text("Solved")
    expect(page.locator("#verdict")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    brightness = {}
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        brightness[scheme] = page.evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)")
    assert brightness["dark"] < 50 < 200 < brightness["light"]
