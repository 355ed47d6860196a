// Each plain letter under its cipher symbol. An invisible input lies over the selected cell, so that phones show
// their keyboard and accented letters can be composed. An answer's cells are the library's `Cell`s, as arrays.

import { byId, element, visible } from "./dom.js";
import { targetOf } from "./question.js";

// A long text is drawn a part at a time.
const PART = 1000;
// The solver may drop a pinned letter's accent.
const COLLATOR = new Intl.Collator("en", { sensitivity: "base" });

const BLANK = element("span", "cell", "", element("b", "", ""));

/** A symbol over its letter. `state` is "pinned", "doubtful" or empty. */
export function stacked(symbol, letter, state = "") {
  const cell = BLANK.cloneNode(true);
  cell.firstChild.data = visible(symbol);
  restack(cell, letter, state);
  return cell;
}

function restack(cell, letter, state) {
  if (cell.letter !== letter) cell.lastChild.firstChild.data = visible((cell.letter = letter));
  if ((cell.state ?? "") !== state) cell.className = `cell ${(cell.state = state)}`;
}

export class Board {
  #answer = null;
  #pins = new Map();
  #searching = false;
  /** Where each part begins among the answer's cells. */
  #starts = [0];
  /** A position counts the cells that can be selected. The library's places also count letters left in clear. */
  #indexAt = [];
  #positionAt = [];
  #part = 0;
  #layout = "";
  #position = 0;
  /** The elements of this part's symbols, by position. */
  #drawn = new Map();
  #cursor = byId("cursor");

  constructor({ onPin, onUnpin }) {
    Object.assign(this, { onPin, onUnpin });
    const cursor = this.#cursor;
    const positionOf = (event) => event.target.closest("[data-position]")?.dataset.position;
    // The cursor keeps the focus from one cell to the next, and so a phone keeps its keyboard.
    byId("cells").addEventListener("mousedown", (event) => positionOf(event) && event.preventDefault());
    byId("cells").addEventListener("click", (event) => positionOf(event) && this.select(Number(positionOf(event))));
    byId("earlier").addEventListener("click", () => this.#turn(-1));
    byId("later").addEventListener("click", () => this.#turn(1));
    cursor.addEventListener("focus", () => this.#mark());
    cursor.addEventListener("blur", () => this.#mark());
    cursor.addEventListener("keydown", (event) => this.#pressed(event));
    // Phones compose whole words from plain letters, so only a lone accent is worth waiting on.
    cursor.addEventListener("input", ({ isComposing }) => {
      if (!isComposing || /^[\p{Ll}\p{Lu}]$/u.test(cursor.value)) this.#typed();
    });
    cursor.addEventListener("compositionend", () => this.#typed());
    addEventListener("resize", () => this.#mark());
  }

  rewind() {
    this.#position = 0;
  }

  /** While `searching`, the pins are shown in place of the answer's letters. Afterwards, only those that it holds. */
  show(answer, pins, searching) {
    [this.#answer, this.#pins, this.#searching, this.#starts, this.#indexAt] = [answer, pins, searching, [0], []];
    this.#positionAt = answer.cells.map(([, , symbol], index) => {
      if (symbol === null) return null;
      this.#indexAt.push(index);
      return this.#indexAt.length - 1;
    });
    for (let start = PART; start < answer.cells.length - PART / 10; start += PART) {
      this.#starts.push(start + answer.cells.slice(start, start + 40).findIndex(([, plain]) => !plain.trim()) + 1);
    }
    this.#position = Math.min(this.#position, this.#indexAt.length - 1);
    this.#draw(this.#partOf(this.#position));
  }

  select(position) {
    this.#position = Math.max(0, Math.min(position, this.#indexAt.length - 1));
    if (!this.#drawn.has(this.#position)) this.#draw(this.#partOf(this.#position));
    this.#cursor.focus({ preventScroll: true });
    this.#mark();
    this.#cursor.scrollIntoView({ block: "nearest" });
  }

  selectSymbol(symbol) {
    const position = this.#indexAt.findIndex((index) => this.#cell(index).symbol === symbol);
    if (position >= 0) this.select(position);
  }

  #cell(index) {
    const [written, plain, symbol, place, doubtful] = this.#answer.cells[index];
    const target = targetOf({ symbol, place }, this.#answer.kind);
    const [position, pin] = [this.#positionAt[index], this.#pins.get(target)];
    const held = pin !== undefined && COLLATOR.compare(pin, plain) === 0;
    const awaited = pin !== undefined && !held && this.#searching;
    const state = held || awaited ? "pinned" : doubtful ? "doubtful" : "";
    return { written, plain, symbol, place, position, target, pin, state, letter: awaited ? pin : plain };
  }

  get #selected() {
    return this.#cell(this.#indexAt[this.#position]);
  }

  #partOf(position) {
    return this.#starts.findLastIndex((start) => start <= this.#indexAt[position]);
  }

  #turn(direction) {
    const part = Math.max(0, Math.min(this.#part + direction, this.#starts.length - 1));
    const position = this.#indexAt.findIndex((index) => index >= this.#starts[part]);
    if (position >= 0) this.#position = position;
    this.#draw(part);
  }

  #draw(part) {
    const [start, end = this.#answer.cells.length] = this.#starts.slice(part);
    const cells = Array.from({ length: end - start }, (_, offset) => this.#cell(start + offset));
    // Most pins change a few letters and no word break, and then only those letters are drawn again.
    const layout = cells.map((cell) => `${cell.position} ${cell.written} ${cell.plain.trim() ? "" : cell.plain}`).join();
    if (layout !== this.#layout) this.#lay(cells);
    [this.#part, this.#layout] = [part, layout];
    for (const { position, letter, state } of cells) {
      if (position !== null) restack(this.#drawn.get(position), letter, state);
    }
    byId("plaintext").textContent = cells.map(({ plain }) => plain).join("").trim();
    byId("parts").hidden = this.#starts.length === 1;
    byId("part").textContent = `Part ${part + 1} of ${this.#starts.length}`;
    byId("earlier").disabled = part === 0;
    byId("later").disabled = part === this.#starts.length - 1;
    this.#mark();
  }

  #lay(cells) {
    const pieces = [];
    let word = null;
    this.#drawn = new Map();
    for (const { written, plain, position } of cells) {
      if (position !== null || plain.trim()) {
        const cell = stacked(written, plain);
        if (position !== null) {
          cell.setAttribute("data-position", position);
          this.#drawn.set(position, cell);
        }
        if (!word) pieces.push((word = element("span", "word")));
        word.appendChild(cell);
      }
      if (!plain.trim()) word = null;
      if (plain === "\n") pieces.push(element("br"));
    }
    byId("cells").className = cells.some(({ written }) => written.length > 1) ? "tokens" : "";
    byId("cells").replaceChildren(...pieces);
  }

  /** Move the cursor to the selected cell, and mark the others that a pin there would change. */
  #mark() {
    for (const cell of byId("cells").querySelectorAll(".same")) cell.classList.remove("same");
    const drawn = this.#drawn.get(this.#position);
    if (document.activeElement !== this.#cursor || !drawn) return;
    const { written, plain, place, target, state } = this.#selected;
    for (const [position, cell] of this.#drawn) {
      if (this.#cell(this.#indexAt[position]).target === target) cell.classList.add("same");
    }
    const box = { left: drawn.offsetLeft, top: drawn.offsetTop, width: drawn.offsetWidth, height: drawn.offsetHeight };
    for (const [side, pixels] of Object.entries(box)) this.#cursor.style[side] = `${pixels}px`;
    byId("selected").textContent = `Symbol ${place + 1}, ${visible(written)}, reads ${visible(plain)}. ${state}`;
  }

  /** The position of the nearest symbol in the line above or below. */
  #neighbour(direction) {
    const { offsetLeft, offsetTop } = this.#drawn.get(this.#position);
    let [nearest, least] = [this.#position + direction, Infinity];
    for (const [position, cell] of this.#drawn) {
      const rise = direction * (cell.offsetTop - offsetTop);
      const distance = 1000 * rise + Math.abs(cell.offsetLeft - offsetLeft);
      if (rise > 10 && distance < least) [nearest, least] = [position, distance];
    }
    return nearest;
  }

  #pressed(event) {
    const unpin = () => this.onUnpin(this.#selected.target);
    const action = {
      ArrowLeft: () => this.select(this.#position - 1),
      ArrowRight: () => this.select(this.#position + 1),
      ArrowUp: () => this.select(this.#neighbour(-1)),
      ArrowDown: () => this.select(this.#neighbour(1)),
      Home: () => this.select(0),
      End: () => this.select(Infinity),
      Enter: () => this.#pin(this.#selected.pin ?? this.#selected.plain),
      Delete: unpin,
      Backspace: () => {
        if (!this.#selected.pin) this.select(this.#position - 1);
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
    this.onPin(this.#selected.target, letter.toLowerCase());
    this.select(this.#position + 1);
  }
}
