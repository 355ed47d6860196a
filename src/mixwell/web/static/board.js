// Each plain letter under its cipher symbol. An invisible input lies over the selected cell, so that phones show
// their keyboard and accented letters can be composed.

import { byId, element, visible } from "./dom.js";
import { targetOf } from "./question.js";

// A long text is drawn a part at a time.
const PART = 1200;
// The solver may drop a pinned letter's accent.
const COLLATOR = new Intl.Collator("en", { sensitivity: "base" });

export const stacked = (symbol, letter) => element("span", "cell", visible(symbol), element("b", "", visible(letter)));

export class Board {
  #answer = null;
  #pins = new Map();
  #searching = false;
  /** Where each part begins among the answer's cells, and which of the cells is at each place. */
  #starts = [0];
  #indexAt = [];
  #part = 0;
  #place = 0;
  /** The elements of this part's symbols, by place. */
  #drawn = new Map();
  #cursor = byId("cursor");

  constructor({ onPin, onUnpin }) {
    Object.assign(this, { onPin, onUnpin });
    const cursor = this.#cursor;
    byId("cells").addEventListener("mousedown", (event) => event.target.closest("[data-place]") && event.preventDefault());
    byId("cells").addEventListener("click", ({ target }) => {
      const cell = target.closest("[data-place]");
      if (cell) this.select(Number(cell.dataset.place));
    });
    byId("earlier").addEventListener("click", () => this.#turn(-1));
    byId("later").addEventListener("click", () => this.#turn(1));
    cursor.addEventListener("focus", () => this.#mark());
    cursor.addEventListener("blur", () => this.#mark());
    cursor.addEventListener("keydown", (event) => this.#pressed(event));
    // Phones compose whole words from plain letters, so only a lone accent is worth waiting on.
    cursor.addEventListener("input", (event) => (!event.isComposing || /^\p{L}$/u.test(cursor.value)) && this.#typed());
    cursor.addEventListener("compositionend", () => this.#typed());
    addEventListener("resize", () => this.#mark());
  }

  rewind() {
    this.#place = 0;
  }

  /** While `searching`, the pins are shown in place of the answer's letters. Afterwards, only those that it holds. */
  show(answer, pins, searching) {
    [this.#answer, this.#pins, this.#searching, this.#starts, this.#indexAt] = [answer, pins, searching, [0], []];
    answer.cells.forEach(([, plain, , place], index) => {
      if (place !== null) this.#indexAt[place] = index;
      const length = index + 1 - this.#starts.at(-1);
      const full = length >= (plain.trim() ? PART + 40 : PART);
      if (full && answer.cells.length - index > PART / 10) this.#starts.push(index + 1);
    });
    this.#place = Math.min(this.#place, this.#indexAt.length - 1);
    this.#draw(this.#partOf(this.#place));
  }

  select(place) {
    this.#place = Math.max(0, Math.min(place, this.#indexAt.length - 1));
    if (!this.#drawn.has(this.#place)) this.#draw(this.#partOf(this.#place));
    this.#cursor.focus({ preventScroll: true });
    this.#mark();
    this.#cursor.scrollIntoView({ block: "nearest" });
  }

  selectSymbol(symbol) {
    const place = this.#indexAt.findIndex((index) => this.#cell(index).symbol === symbol);
    if (place >= 0) this.select(place);
  }

  #cell(index) {
    const [written, plain, symbol, place, doubtful] = this.#answer.cells[index];
    const pin = place === null ? undefined : this.#pins.get(targetOf({ symbol, place }, this.#answer.kind));
    const held = pin !== undefined && COLLATOR.compare(pin, plain) === 0;
    const awaited = pin !== undefined && !held && this.#searching;
    const state = held || awaited ? "pinned" : doubtful ? "doubtful" : "";
    return { written, plain, symbol, place, pin, state, letter: awaited ? pin : plain };
  }

  get #selected() {
    return this.#cell(this.#indexAt[this.#place]);
  }

  #partOf(place) {
    return this.#starts.findLastIndex((start) => start <= this.#indexAt[place]);
  }

  #turn(direction) {
    const part = Math.max(0, Math.min(this.#part + direction, this.#starts.length - 1));
    const place = this.#indexAt.findIndex((index) => index >= this.#starts[part]);
    if (place >= 0) this.#place = place;
    this.#draw(part);
  }

  #draw(part) {
    const [start, end = this.#answer.cells.length] = this.#starts.slice(part);
    const pieces = [];
    let [word, text] = [null, ""];
    [this.#part, this.#drawn] = [part, new Map()];
    for (let index = start; index < end; index++) {
      const { written, plain, place, letter, state } = this.#cell(index);
      text += plain;
      if (place !== null || plain.trim()) {
        const cell = stacked(written, letter);
        if (state) cell.classList.add(state);
        if (place !== null) this.#drawn.set((cell.dataset.place = place), cell);
        if (!word) pieces.push((word = element("span", "word")));
        word.append(cell);
      }
      if (!plain.trim()) word = null;
      if (plain === "\n") pieces.push(element("br"));
    }
    const widest = Math.max(...this.#answer.cells.slice(start, end).map(([written]) => [...written].length));
    byId("cells").className = widest > 1 ? "tokens" : "";
    byId("cells").replaceChildren(...pieces);
    byId("plaintext").textContent = text.trim();
    byId("parts").hidden = this.#starts.length === 1;
    byId("part").textContent = `Part ${part + 1} of ${this.#starts.length}`;
    byId("earlier").disabled = part === 0;
    byId("later").disabled = part === this.#starts.length - 1;
    this.#mark();
  }

  /** Move the cursor to the selected cell, and mark the others that a pin there would change. */
  #mark() {
    for (const cell of byId("cells").querySelectorAll(".same")) cell.classList.remove("same");
    const drawn = this.#drawn.get(this.#place);
    if (document.activeElement !== this.#cursor || !drawn) return;
    const [selected, kind] = [this.#selected, this.#answer.kind];
    for (const [place, cell] of this.#drawn) {
      if (targetOf(this.#cell(this.#indexAt[place]), kind) === targetOf(selected, kind)) cell.classList.add("same");
    }
    const box = { left: drawn.offsetLeft, top: drawn.offsetTop, width: drawn.offsetWidth, height: drawn.offsetHeight };
    for (const [side, pixels] of Object.entries(box)) this.#cursor.style[side] = `${pixels}px`;
    const { written, plain, place, state } = selected;
    byId("selected").textContent = `Symbol ${place + 1}, ${visible(written)}, reads ${visible(plain)}. ${state}`;
  }

  /** The place of the nearest symbol in the line above or below. */
  #neighbour(direction) {
    const { offsetLeft, offsetTop } = this.#drawn.get(this.#place);
    let [nearest, least] = [this.#place + direction, Infinity];
    for (const [place, cell] of this.#drawn) {
      const rise = direction * (cell.offsetTop - offsetTop);
      const distance = 1000 * rise + Math.abs(cell.offsetLeft - offsetLeft);
      if (rise > 10 && distance < least) [nearest, least] = [place, distance];
    }
    return nearest;
  }

  #pressed(event) {
    const unpin = () => this.onUnpin(targetOf(this.#selected, this.#answer.kind));
    const action = {
      ArrowLeft: () => this.select(this.#place - 1),
      ArrowRight: () => this.select(this.#place + 1),
      ArrowUp: () => this.select(this.#neighbour(-1)),
      ArrowDown: () => this.select(this.#neighbour(1)),
      Home: () => this.select(0),
      End: () => this.select(Infinity),
      Enter: () => this.#pin(this.#selected.pin ?? this.#selected.plain),
      Delete: unpin,
      Backspace: () => {
        if (!this.#selected.pin) this.select(this.#place - 1);
        unpin();
      },
    }[event.key];
    if (!action || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    event.preventDefault();
    action();
  }

  #typed() {
    const letters = this.#cursor.value.normalize();
    this.#cursor.value = "";
    for (const letter of [...letters].slice(0, 100)) {
      if (letter !== " " || this.#answer.form.spaces === "enciphered") this.#pin(letter);
    }
  }

  #pin(letter) {
    this.onPin(targetOf(this.#selected, this.#answer.kind), letter.toLowerCase());
    this.select(this.#place + 1);
  }
}
