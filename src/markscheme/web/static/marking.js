"use strict";
const QUEUE = location.pathname.slice(1);
const YES_NO = [[1, "yes"], [0, "no"]];
let name, state, size = 0, busy = false;
// The mark being made: a value for each field, the field that keys go to, and the digits of a type so far.
let values = [], cursor = 0, digits = "", revising = false;

function fieldsOf(script) {
  if (script.points) {
    return [
      ...script.points.map(({ question, weight }) => ({ label: question, hint: `weight ${weight.toFixed(2)}`, choices: YES_NO })),
      ...script.scales.map(({ label, hint }) => ({ label, hint: `${hint} 2: no faults. 1: some hinder. 0: critical.`, choices: [0, 1, 2].map((n) => [n, String(n)]) })),
    ];
  }
  return [script.types.length ? { types: script.types } : { label: "Does the answer earn the mark?", choices: YES_NO }];
}

const valuesOf = (script, mark) => (script.points ? [...mark.points, ...mark.scales] : [script.types.length ? mark.type_id : Number(mark.correct)]);

function markOf(script) {
  const note = byId("note").value;
  if (script.points) return { points: values.slice(0, script.points.length), scales: values.slice(script.points.length), note };
  return script.types.length ? { type_id: values[0], note } : { correct: values[0] === 1, note };
}

// Each person's mark as it stands, where a disagreement is being settled.
function opinions() {
  const latest = new Map(state.history.filter((mark) => !mark.undone && !mark.settles).map((mark) => [mark.by, mark]));
  return QUEUE === "settle" ? [...latest.values()] : [];
}

function startingValues(script) {
  const own = state.history.findLast((mark) => (QUEUE === "settle" ? mark.settles : true));
  revising = Boolean(own) || QUEUE === "settle";
  if (own) return valuesOf(script, own);
  const given = opinions().map((mark) => valuesOf(script, mark));
  return fieldsOf(script).map((_, n) => (given.length && given.every((each) => each[n] === given[0][n]) ? given[0][n] : null));
}

async function step(request = {}, said = "") {
  busy = true;
  const answer = await sendSafely("/api/mark", { name, queue: QUEUE, size, ...request });
  busy = false;
  if (answer.error) {
    if (request.token) await step();
    tell(answer.error, true);
    return false;
  }
  state = answer;
  values = state.script ? startingValues(state.script) : [];
  [cursor, digits] = [Math.max(0, values.indexOf(null)), ""];
  tell(said);
  draw();
  return true;
}

function save() {
  if (!values.includes(null)) return step({ token: state.script.token, mark: markOf(state.script) }, `Saved ${state.script.id}.`);
  [cursor, digits] = [values.indexOf(null), ""];
  tell("This mark is not whole yet.", true);
  drawFields();
}

const undo = () => (state.undo ? step({ undo: state.undo }, "Undone. Change what you need, then press Enter.") : tell("There is nothing to undo."));
const markMore = () => {
  size = state.size + 25;
  step();
};

function choose(field, value, finished = true) {
  if (busy) return;
  values[field] = value;
  cursor = Math.min(field + 1, values.length - 1);
  if (finished && !revising && !values.includes(null)) save();
  else drawFields();
}

function fieldView(field, n) {
  const pins = (value) => opinions().filter((mark) => valuesOf(state.script, mark)[n] === value).map((mark) => el("b", { class: "pin" }, mark.by));
  const option = (value, label) => button(label, () => choose(n, value), { "aria-pressed": values[n] === value, tabindex: -1 });
  if (field.types) {
    return field.types.map(({ id, html, correct }) => el("div", { class: "field type", "aria-current": values[0] === id },
      option(id, `${correct ? "✓" : "✗"} ${id}`), el("div", {}, rendered(html), pins(id))));
  }
  return el("div", { class: "field", "aria-current": n === cursor, role: "group", "aria-label": field.label },
    el("div", {}, field.label, field.hint && el("div", { class: "note" }, field.hint)),
    el("div", { class: "choices" }, field.choices.map(([value, label]) => el("span", {}, option(value, label), pins(value)))));
}

function drawFields() {
  byId("fields").replaceChildren(...fieldsOf(state.script).flatMap(fieldView));
  byId("fields").querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

function scriptView(script) {
  const question = questionView(script);
  const figure = (title, address) => el("figure", {}, el("figcaption", {}, el("h4", {}, title)), picture(address, title));
  const keys = script.types.length && !script.points ? ["Type a number or use ", kbd("↑"), kbd("↓"), ", then ", kbd("Enter"), ". "]
    : [kbd("y"), kbd("n"), script.points ? [" or ", kbd("0"), kbd("1"), kbd("2"), " mark a line, ", kbd("↑"), kbd("↓"), " move. "] : " mark it. ",
      revising ? [kbd("Enter"), " saves. "] : "A whole mark is saved at once. "];
  const note = noteInput(state.history.findLast((mark) => mark.by === state.name)?.note);
  const marks = el("div", { class: "card" },
    !script.drawing && [el("h4", {}, "The answer"), el("pre", { tabindex: 0, class: "reply" }, script.reply || "(empty)")],
    el("p", { class: "note" }, keys, kbd("c"), " note, ", kbd("z"), " zoom, ", kbd("u"), " undo."),
    el("div", { id: "fields", tabindex: -1 }), el("label", {}, "Note", note), button("Save", save));
  const left = script.drawing ? [el("div", { class: "card pair" }, figure("Drawing", script.drawing), figure("Reference", script.reference)), question] : [guideView(script), question];
  return el("div", { class: script.drawing ? "desk drawn" : "desk", "data-token": script.token }, el("div", {}, left), el("div", {}, marks, historyView(state.history)));
}

function finishedView() {
  const empty = { mark: "This folder has no written answers or drawings to mark.", pending: "No answer is waiting for a mark.", settle: "No two people have marked an answer differently." };
  const done = { mark: "Your sample is done. “markscheme agreement” compares it with the judge.", pending: empty.pending, settle: "Every disagreement is settled." };
  return el("div", { class: "card finished" }, el("p", {}, (state.size ? done : empty)[QUEUE]), state.more && button("Mark 25 more (m)", markMore));
}

function draw() {
  const disputes = state.disputes.length > 0 && el("nav", { "aria-label": "Disagreements" }, state.disputes.map(({ token, id, settled }) =>
    button(`${settled ? "✓ " : ""}${id}`, () => step({ token }), { class: "link", "aria-current": token === state.script?.token })));
  byId("work").replaceChildren(el("div", {},
    el("div", { class: "progress" }, el("progress", { value: state.done, max: state.size || 1, "aria-label": "Progress" }),
      el("b", { id: "tally" }, `${state.done} of ${state.size} ${QUEUE === "settle" ? "settled" : "marked"}`), state.undo && button("Undo", undo)),
    disputes, state.script ? scriptView(state.script) : finishedView()));
  window.scrollTo(0, 0);
  if (!state.script) return;
  drawFields();
  byId("fields").focus({ preventScroll: true });
}

function typeKey(key, move) {
  const ids = state.script.types.map(({ id }) => id);
  if (/^\d$/.test(key)) digits = ids.some((id) => String(id).startsWith(digits + key)) ? digits + key : key;
  else if (move) digits = String(ids[Math.max(0, Math.min(ids.length - 1, ids.indexOf(values[0]) + move))]);
  else return false;
  choose(0, ids.includes(Number(digits)) ? Number(digits) : null, false);
  if (move) digits = "";
  return true;
}

onKey((key) => {
  if (busy || !state || !byId("welcome").hidden) return false;
  const move = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, Backspace: -1 }[key];
  const field = state.script && fieldsOf(state.script)[cursor];
  const value = field?.choices === YES_NO ? { y: 1, n: 0, 1: 1, 0: 0 }[key] : { 0: 0, 1: 1, 2: 2 }[key];
  if (key === "u") undo();
  else if (!field) return key === "m" && state.more && !markMore();
  else if (key === "Enter") save();
  else if (key === "c") byId("note").focus();
  else if (field.types) return typeKey(key, move);
  else if (value != null) choose(cursor, value);
  else if (!move) return false;
  else {
    cursor = Math.max(0, Math.min(values.length - 1, cursor + move));
    drawFields();
  }
  return true;
});

askName(async (given) => {
  [name, size] = [given, 0];
  const resent = await resend("/api/mark", name);
  return step({}, resent ? "Your last mark has now been sent." : "");
});
