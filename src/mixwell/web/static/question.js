// What the user has asked. A question is never changed, only replaced, so undo is a stack of them.
//
//   choices   the kind, language, symbols, spaces and no_self that the form shows
//   pins      symbol to letter; for a periodic kind, place in the text to letter
//   key       for a periodic kind, the pins on the key of an adopted reading
//   basis     what the answer was when the first pin was made; pins mean nothing under another

/** Whether a symbol's letter depends on its place. */
export const isPeriodic = (kind) => ["vigenere", "beaufort", "columnar"].includes(kind);

/** What a letter typed in a cell is pinned to. */
export const targetOf = (cell, kind) => (isPeriodic(kind) ? cell.place : cell.symbol);

const UNPINNED = { pins: new Map(), key: null, basis: null };

export const newQuestion = (text, choices) => ({ text, choices, cribs: [], ...UNPINNED });

export function withChoices(question, choices) {
  const basis = question.basis;
  const differs = (name) => choices[name] !== "auto" && choices[name] !== basis[name];
  const changesMeaning = basis && differs("kind") && [choices.kind, basis.kind].some(isPeriodic);
  if (!basis || changesMeaning || differs("symbols")) return { ...question, choices, ...UNPINNED };
  const released = choices.language !== question.choices.language;
  return { ...question, choices, basis: released ? { ...basis, language: "auto" } : basis };
}

function basisOf(question, { kind, language, form, solved }) {
  return question.basis ?? { kind, language: solved ? language : "auto", ...form };
}

/** `added` holds pairs of target and letter. In a simple substitution, a letter leaves the symbol that had it. */
export function withPins(question, answer, added) {
  const taken = new Set(answer.kind === "substitution" ? added.map(([, letter]) => letter) : []);
  const kept = [...question.pins].filter(([, letter]) => !taken.has(letter));
  return { ...question, pins: new Map([...kept, ...added]), key: null, basis: basisOf(question, answer) };
}

export function withoutPin(question, target) {
  const pins = new Map([...question.pins].filter(([other]) => other !== target));
  return pins.size ? { ...question, pins } : withoutPins(question);
}

export const withoutPins = (question) => ({ ...question, ...UNPINNED });

export function withReading(question, answer, reading) {
  if (!isPeriodic(answer.kind)) return withPins(question, answer, Object.entries(reading.pins));
  return { ...question, pins: new Map(), key: reading.pins, basis: basisOf(question, answer) };
}

/** The arguments of the library's `crack`. */
export function argumentsOf({ text, choices, cribs, pins, key, basis }) {
  const chosen = Object.fromEntries(Object.entries(choices).filter(([, value]) => value !== "auto"));
  const common = { text, ...basis, ...chosen };
  if (!isPeriodic(basis?.kind)) return { ...common, cribs, pins: Object.fromEntries(pins) };
  return { ...common, cribs: [...cribs, ...[...pins].map(([place, letter]) => [letter, place])], pins: key ?? {} };
}
