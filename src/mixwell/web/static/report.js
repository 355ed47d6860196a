// All that is said about an answer, apart from the board.

import { stacked } from "./board.js";
import { button, byId, element, fill, say, sentence, visible } from "./dom.js";
import { isPeriodic, withChoices, withReading, withoutPin, withoutPins } from "./question.js";

const EXCERPT = 36;
// A rival that is further behind a solved reading than this, in nats, is not worth a look.
const CLOSE = 30;

const nameOf = (menu, value) => [...byId(menu).options].find((option) => option.value === value)?.text ?? value;
const percent = (chance) => (chance < 0.005 ? "<1%" : `${Math.min(Math.round(100 * chance), 99)}%`);

const described = ({ kind, language }) => `${nameOf("kind", kind)} in ${nameOf("language", language)}`;

/** `phase` is "searching", "stopped" or "done"; `answer` may be null before it is done. */
export function showVerdict(answer, phase) {
  const verdict = { searching: "Searching", stopped: "Stopped" }[phase] ?? (answer.solved ? "Solved" : "Not solved");
  say("verdict", verdict);
  byId("verdict").className = verdict.toLowerCase().replace(" ", "-");
  if (!answer) {
    const waiting = "No reading yet. The first searches after installing take longer, while the solver is compiled.";
    say("facts", phase === "searching" ? waiting : "There was no reading yet.");
    return say("reason", "");
  }
  const prefix = phase !== "done" ? "Best so far: " : answer.solved ? "" : "Best attempt: ";
  say("facts", `${prefix}${described(answer)} · confidence\u00a0${percent(answer.confidence)}`);
  const notes = [answer.reason, answer.solved && answer.stopped && "the search was cut short"];
  say("reason", phase === "done" ? notes.filter(Boolean).map(sentence).join(" ") : "");
}

/** `ask` takes the question that a click leads to. */
export function showKnown(question, ask) {
  const chip = (next, ...label) => {
    const made = button("chip", () => ask(next()), ...label, element("span", "cross", "×"));
    made.title = "Remove";
    made.ariaLabel = `Remove ${made.textContent.slice(0, -1)}`;
    return made;
  };
  const { pins, cribs, key, basis } = question;
  const chips = [...pins].map(([target, letter]) => {
    const name = isPeriodic(basis.kind) ? `no. ${target + 1}` : visible(target);
    return chip(() => withoutPin(question, target), element("bdi", "", name), ` = ${visible(letter)}`);
  });
  if (key) chips.push(chip(() => withoutPins(question), `key ${Object.values(key).join(" ")}`));
  for (const crib of cribs) {
    chips.push(chip(() => ({ ...question, cribs: cribs.filter((other) => other !== crib) }), `“${crib}”`));
  }
  if (chips.length > 1) chips.push(button("link", () => ask({ ...withoutPins(question), cribs: [] }), "Remove all"));
  fill("known", chips);
}

export function showAlternatives(question, answer, ask) {
  const readings = (answer?.alternatives ?? []).map((reading) => {
    const adopt = () => ask(withReading(question, answer, reading));
    const text = element("span", "excerpt", ...excerpt(reading.plaintext, answer.plaintext));
    return button("alternative", adopt, text, element("span", "quiet", percent(reading.probability)));
  });
  fill("alternatives", readings);

  const rivals = new Map();
  for (const { kind, language, behind } of answer?.rivals ?? []) {
    const name = described({ kind, language });
    if (name === described(answer) || rivals.has(name) || (answer.solved && behind > CLOSE)) continue;
    rivals.set(name, button("", () => ask(withChoices(question, { ...question.choices, kind, language })), name));
  }
  fill("rivals", [...rivals.values()].slice(0, 3));
}

/** The passage of `text` where it first differs from `other`, with the letters that differ marked. */
function excerpt(text, other) {
  const letters = [...other.replace(/\s/g, "")];
  const characters = [...text.replace(/\s+/g, " ")];
  let [first, next] = [-1, 0];
  const differs = characters.map((character, index) => {
    const changed = character !== " " && character !== letters[next++];
    if (changed && first < 0) first = index;
    return changed;
  });
  // It is cut between words where it can be.
  const [from, to] = [Math.max(first - EXCERPT / 2, 0), Math.max(first + EXCERPT / 2, EXCERPT)];
  const [before, after] = [characters.indexOf(" ", from), characters.lastIndexOf(" ", to)];
  const start = from && before >= 0 && before < first ? before + 1 : from;
  const end = to < characters.length && after > first ? after : to;
  const shown = characters.slice(start, end).map((c, index) => (differs[start + index] ? element("mark", "", c) : c));
  return [start ? "… " : "", ...shown, end < characters.length ? " …" : ""];
}

/** `onSymbol` is called with a symbol of the key that is clicked. */
export function showKey(question, answer, onSymbol) {
  if (!answer) return fill("key", []);
  const remark = answer.remark ? [element("p", "quiet", sentence(`the key is ${answer.remark}`))] : [];
  if (isPeriodic(answer.kind)) return fill("key", [element("code", "", [answer.key].flat().join(" ")), ...remark]);
  const pairs = Object.entries(answer.key).sort(([a], [b]) => a.length - b.length || (a < b ? -1 : 1));
  const cells = pairs.map(([symbol, letter]) => {
    const state = question.pins.has(symbol) ? "pinned" : answer.doubtful.includes(symbol) ? "doubtful" : "";
    const cell = stacked(symbol, letter, state);
    cell.addEventListener("click", () => onSymbol(symbol));
    return cell;
  });
  fill("key", [element("div", "pairs", ...cells), ...remark]);
}
