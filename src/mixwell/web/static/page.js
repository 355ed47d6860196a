// The controls, the search under way, and undo.

import { crack, getExample, getSetup } from "./api.js";
import { Board } from "./board.js";
import { byId, say, sentence } from "./dom.js";
import { argumentsOf, newQuestion, withChoices, withPins, withoutPin } from "./question.js";
import { showAlternatives, showKey, showKnown, showVerdict } from "./report.js";
import { drawTrace } from "./trace.js";

const MENUS = ["kind", "language", "symbols", "spaces"];
// Milliseconds before a search shows itself, so that a quick one causes no flicker.
const PATIENCE = 150;
const MOST_UNDONE = 100;
// Characters from which the answer is taller than the form beside it.
const LONG = 250;

/** Each step has a question, its phase, its answer so far and its trace. The last step is the one on show. */
const steps = [];
let search = null;
let limits = null;

const board = new Board({
  onPin(target, letter) {
    const { question, answer } = steps.at(-1);
    if (answer && question.pins.get(target) !== letter) ask(withPins(question, answer, [[target, letter]]));
  },
  onUnpin(target) {
    const { question } = steps.at(-1);
    if (question.pins.has(target)) ask(withoutPin(question, target));
  },
});

const complain = (error) => say("error", sentence(error.message));

function choices() {
  return { ...Object.fromEntries(MENUS.map((name) => [name, byId(name).value])), no_self: byId("no-self").checked };
}

function setChoices(chosen) {
  for (const name of MENUS) byId(name).value = chosen[name] ?? "auto";
  byId("no-self").checked = Boolean(chosen.no_self);
}

/** The question that the form holds. Pins and cribs last as long as the text is the same. */
function typedQuestion() {
  const [text, last] = [byId("text").value, steps.at(-1)?.question];
  return last?.text === text ? withChoices(last, choices()) : newQuestion(text, choices());
}

function ask(question, options = {}) {
  if (steps.at(-1)?.phase === "failed") steps.pop();
  const last = steps.at(-1);
  const sameText = last?.question.text === question.text;
  if (!sameText) board.rewind();
  say("error", "");
  setChoices(question.choices);
  // The old answer stays on the board meanwhile, so that the user can type on.
  steps.push({ question, options, answer: sameText ? last.answer : null });
  if (steps.length > MOST_UNDONE) steps.shift();
  run(steps.at(-1));
}

async function run(step) {
  search?.abort();
  const { signal } = (search = new AbortController());
  const started = performance.now();
  const elapsed = () => (performance.now() - started) / 1000;
  Object.assign(step, { phase: "searching", trace: [], seconds: 0 });
  byId("result").ariaBusy = "true";

  let drawn;
  const ticks = setInterval(() => {
    if (signal.aborted) return;
    step.seconds = elapsed();
    if (drawn !== step.answer) render();
    else drawTrace(step.trace, step.seconds);
    drawn = step.answer;
  }, PATIENCE);
  const onProgress = ({ best, ...point }) => {
    const hypothesis = best ? JSON.stringify([best.kind, best.language, best.form]) : step.trace.at(-1)?.hypothesis;
    step.trace.push({ ...point, hypothesis });
    step.answer = best ?? step.answer;
  };
  try {
    step.answer = await crack({ ...argumentsOf(step.question), rng: 0, ...step.options }, signal, onProgress);
    Object.assign(step, { phase: "done", seconds: elapsed() });
    render();
  } catch (error) {
    if (signal.aborted) return;
    // A pin or crib that cannot hold is taken back. A text that cannot be read stays, to be mended.
    if (steps.at(-2)?.question.text === step.question.text) {
      undo();
    } else {
      step.phase = step.answer ? "stopped" : "failed";
      render();
    }
    complain(error);
  } finally {
    clearInterval(ticks);
  }
}

function stop() {
  if (steps.at(-1)?.phase !== "searching") return;
  search.abort();
  steps.at(-1).phase = "stopped";
  render();
}

function undo() {
  if (steps.length < 2) return;
  search.abort();
  const [undone, step] = [steps.pop(), steps.at(-1)];
  if (step.question.text !== undone.question.text) {
    byId("text").value = step.question.text;
    board.rewind();
  }
  say("error", "");
  setChoices(step.question.choices);
  if (step.phase === "searching") run(step);
  else render();
}

function render() {
  const { question, answer, phase, trace, seconds } = steps.at(-1);
  const [searching, focused] = [phase === "searching", document.activeElement];
  const shown = {
    stop: searching,
    longer: !searching && answer?.kind === "homophonic" && !answer.solved,
    undo: steps.length > 1,
    copy: answer,
    download: answer,
    reading: answer,
  };
  for (const [id, isShown] of Object.entries(shown)) byId(id).hidden = !isShown;
  if (phase === "failed") for (const id of ["verdict", "facts", "reason"]) say(id, "");
  else showVerdict(answer, phase);
  drawTrace(phase !== "done" || seconds > 1 ? trace : [], seconds);
  showKnown(question, ask);
  showAlternatives(question, searching ? null : answer, ask);
  showKey(question, answer, (symbol) => board.selectSymbol(symbol));
  document.querySelector("main").classList.toggle("long", answer?.plaintext.length > LONG);
  if (answer) board.show(answer, question.pins, searching);
  byId("result").ariaBusy = String(searching);
  // The keyboard keeps its place when the button that it was on goes away.
  if (!focused.isConnected || focused.hidden) byId("summary").focus({ preventScroll: true });
}

function solve(options) {
  ask(typedQuestion(), options);
  // On a narrow screen the answer is below the form.
  byId("summary").scrollIntoView({ block: byId("result").offsetTop > byId("text").offsetTop ? "start" : "nearest" });
}

function solveText(text) {
  byId("text").value = text;
  solve();
}

async function textOf(file) {
  if (file.size > limits.request_bytes) {
    const limit = limits.request_bytes.toLocaleString("en");
    throw new Error(`the file is past the limit of ${limit} bytes; use the command mixwell crack`);
  }
  const text = await file.text();
  if (/[\0\uFFFD]/.test(text)) throw new Error("the file is not UTF-8 text; save it as UTF-8, or paste its text");
  return text;
}

function open(file) {
  if (file) textOf(file).then(solveText, complain);
  byId("file").value = "";
}

async function copy() {
  await navigator.clipboard.writeText(steps.at(-1).answer.plaintext);
  byId("copy").textContent = "Copied";
  setTimeout(() => (byId("copy").textContent = "Copy text"), 1500);
}

function download() {
  const href = URL.createObjectURL(new Blob([steps.at(-1).answer.key_document], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: "key.json" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Asking again tries another seed. */
function solveAgain(options = {}) {
  const last = steps.at(-1);
  solve({ rng: last?.question.text === byId("text").value ? (last.options.rng ?? 0) + 1 : 0, ...options });
}

const on = (id, event, action) => byId(id).addEventListener(event, action);

on("solve", "click", () => solveAgain());
on("longer", "click", () => solveAgain({ time_limit: Math.min(60, limits.seconds) }));
on("stop", "click", stop);
on("undo", "click", undo);
on("copy", "click", () => copy().catch(complain));
on("download", "click", download);
on("open", "click", () => byId("file").click());
on("file", "change", ({ target }) => open(target.files[0]));
on("text", "input", ({ inputType }) => ["insertFromPaste", "insertFromDrop"].includes(inputType) && solve());
on("examples", "click", ({ target }) => {
  if (!target.value) return;
  setChoices({});
  getExample(target.value).then(solveText, complain);
});
for (const id of [...MENUS, "no-self"]) on(id, "change", () => byId("text").value.trim() && ask(typedQuestion()));
on("add-crib", "submit", (event) => {
  event.preventDefault();
  const [question, crib] = [typedQuestion(), byId("crib").value.trim()];
  if (crib) ask({ ...question, cribs: [...new Set([...question.cribs, crib])] });
  byId("crib").value = "";
});

addEventListener("dragover", (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  open(event.dataTransfer.files[0]);
});
addEventListener("keydown", (event) => {
  const [command, editing] = [event.ctrlKey || event.metaKey, ["text", "crib"].includes(event.target.id)];
  if (event.key === "Escape") stop();
  else if (command && event.key === "Enter") solveAgain();
  else if (command && event.key === "z" && !editing) undo();
  else return;
  event.preventDefault();
});
// A page that is kept for the Back button would keep its search too.
addEventListener("pagehide", stop);

getSetup().then((setup) => {
  limits = setup.limits;
  for (const [code, name] of Object.entries(setup.languages)) byId("language").add(new Option(name, code));
}, complain);
