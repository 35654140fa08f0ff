"use strict";
const ADDRESS = "/api/mark";
const QUEUE = location.pathname.slice(1);
let name, state, busy = false;
// The mark being made: a value for each field, the field that keys go to, and the digits of a type or of marks so far.
let values = [], cursor = 0, digits = "", revising = false;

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

// The fields on which the people differ, where a disagreement is being settled.
function disputed() {
  const given = opinions().map((mark) => valuesOf(state.script, mark));
  return values.map((_, n) => n).filter((n) => given.some((each) => each[n] !== given[0][n]));
}

// A mark that is begun is kept in the browser, so that a reload loses none of it.
const draftKey = (token) => `draft ${QUEUE} ${state.name} ${token}`;
const keepDraft = () => localStorage.setItem(draftKey(state.script.token), JSON.stringify({ values, cursor, note: byId("note").value }));

function begin() {
  const draft = state.script && JSON.parse(localStorage.getItem(draftKey(state.script.token)));
  values = state.script ? startingValues(state.script) : [];
  [cursor, digits] = [disputed()[0] ?? Math.max(0, values.indexOf(null)), ""];
  if (draft?.values.length === values.length) ({ values, cursor } = draft);
  draw(draft?.note);
}

async function step(request = {}, said = "") {
  if (busy) return false;
  busy = true;
  lockNote();
  const answer = await sendSafely(ADDRESS, { name, queue: QUEUE, ...request }, state?.script?.id);
  lockNote(false);
  busy = false;
  drawRefused(ADDRESS, name, (stored) => step({}, stored ? "The mark is stored." : ""));
  if (answer.error) {
    if (request.token) await step();
    tell(answer.error, true);
    return false;
  }
  if (request.mark) localStorage.removeItem(draftKey(request.token));
  state = answer;
  tell(said);
  begin();
  return true;
}

function save() {
  const gap = firstGap(state.script, values);
  if (gap < 0) return step({ token: state.script.token, mark: { ...markOf(state.script, values), note: byId("note").value } }, `Saved ${state.script.id}.`);
  [cursor, digits] = [gap, ""];
  tell("This mark is not whole yet.", true);
  drawFields();
}

const undo = () => (state.undo ? step({ undo: state.undo }, "Undone. Change what you need, then press Enter.") : tell("There is nothing to undo."));
const markMore = () => step({ size: state.size + 25, more: true });

// In settling, the keys pass over what the people agree on.
function fieldAfter(field) {
  if (QUEUE === "settle") return disputed().find((n) => n > field) ?? field;
  return Math.min(field + 1, values.length - 1);
}

function choose(field, value, finished = true) {
  if (busy) return;
  values[field] = value;
  cursor = fieldAfter(field);
  if (finished) digits = "";
  drawFields();
  keepDraft();
  if (finished && !revising && !values.includes(null)) save();
}

function fieldView(field, n) {
  const pins = (value) => opinions().filter((mark) => valuesOf(state.script, mark)[n] === value).map((mark) => el("b", { class: "pin" }, mark.by));
  const option = (value, label) => button(label, () => choose(n, value), { "aria-pressed": values[n] === value, tabindex: -1 });
  if (field.types) {
    return field.types.map(({ id, html, correct }) => el("div", { class: "field type", "aria-current": values[0] === id },
      option(id, `${correct ? "✓" : "✗"} ${id}`), el("div", {}, rendered(html), pins(id))));
  }
  const heading = field.heading && el("h4", {}, field.heading);
  const group = { "aria-current": n === cursor, role: "group", "aria-label": field.label };
  if (field.levels) {
    const rows = field.levels.map(([marks, html]) => el("div", { class: "level" }, option(marks, marksText(marks)), el("div", {}, rendered(html), pins(marks))));
    return [heading, el("div", { class: "field levels", ...group }, rows)].filter(Boolean);
  }
  const controls = field.choices ? field.choices.map(([value, label]) => el("span", {}, option(value, label), pins(value))) : amountView(field, n);
  return [heading, el("div", { class: "field", ...group },
    el("div", {}, field.html ? rendered(field.html) : field.label, field.hint && el("div", { class: "note" }, field.hint)),
    el("div", { class: "choices" }, controls))].filter(Boolean);
}

function amountView(field, n) {
  const value = n === cursor && digits ? digits : values[n] == null ? "" : marksText(values[n]);
  const box = el("input", { class: "amount", inputmode: "decimal", tabindex: -1, "aria-label": `Marks: ${field.label}`, value });
  box.addEventListener("input", () => {
    [cursor, digits, values[n]] = [n, box.value, amountIn(field, box.value)];
    keepDraft();
  });
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    byId("fields").focus({ preventScroll: true });
    enter(field);
  });
  const others = opinions().map((mark) => [mark.by, valuesOf(state.script, mark)[n]]).filter(([, marks]) => marks != null);
  return el("span", {}, box, others.map(([by, marks]) => el("b", { class: "pin" }, `${by}: ${marksText(marks)}`)));
}

// Enter ends a number that is being typed, and otherwise saves.
function enter(field) {
  if (field.types || !digits) return save();
  if (values[cursor] == null) {
    tell(`${digits} is not a mark that this can have.`, true);
    digits = "";
    return drawFields();
  }
  tell("");
  return fieldAfter(cursor) === cursor ? save() : choose(cursor, values[cursor]);
}

function amountKey(field, key) {
  if (key === "y" || key === "n") choose(cursor, key === "y" ? field.top : field.lowest);
  else if (/^[\d.,-]$/.test(key) || (key === "Backspace" && digits)) {
    digits = key === "Backspace" ? digits.slice(0, -1) : digits + key;
    const fitting = field.levels?.filter(([marks]) => marksText(marks).startsWith(digits.replace(",", ".")));
    values[cursor] = amountIn(field, digits);
    if (fitting?.length === 0) enter(field);
    // A level is taken as soon as no other starts with the same digits.
    else if (values[cursor] != null && fitting?.every(([marks]) => marks === values[cursor])) choose(cursor, values[cursor]);
    else {
      drawFields();
      keepDraft();
    }
  } else return false;
  return true;
}

function keysHint(script) {
  if (script.types.length && !script.points) return ["Type a number or use ", kbd("↑"), kbd("↓"), ", then ", kbd("Enter"), ". "];
  const fields = fieldsOf(script);
  const ending = revising ? [kbd("Enter"), " saves. "] : ["A whole mark is saved at once. "];
  return [
    ...(fields.some(({ choices }) => choices) ? [kbd("y"), kbd("n"), script.scales?.length ? " or a digit" : "", fields.length > 1 ? " mark a line. " : " mark it. "] : []),
    fields.some(({ levels }) => levels) && "Type a level's marks. ",
    ...(fields.some(({ choices, levels }) => !choices && !levels) ? ["Type the marks, then ", kbd("Enter"), ". "] : []),
    ...(fields.length > 1 ? [kbd("↑"), kbd("↓"), " move. "] : []),
    ...(fields.at(-1).rubric > 0 ? ["The best scheme counts, so fill in one or more, then ", kbd("Enter"), ". "] : ending),
  ];
}

// On a phone, a new answer must first be read from the top, so only a list that scrolls by itself is moved.
function drawFields(mayScrollPage = true) {
  const fields = byId("fields");
  fields.replaceChildren(...fieldsOf(state.script).flatMap(fieldView));
  if (mayScrollPage || fields.scrollHeight > fields.clientHeight) fields.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

function scriptView(script, noted) {
  const figure = (title, address) => el("figure", {}, el("figcaption", {}, el("h4", {}, title)), picture(address, title));
  const note = noteInput(noted ?? state.history.findLast((mark) => mark.by === state.name)?.note);
  note.addEventListener("input", keepDraft);
  const controls = el("div", { class: "card pane controls" },
    el("p", { class: "note" }, keysHint(script), kbd("c"), " note, ", kbd("z"), " zoom, ", kbd("u"), " undo."),
    el("div", { id: "fields", tabindex: -1 }), el("div", { class: "ending" }, el("label", {}, "Note", note), button("Save", save)), historyView(state.history));
  let columns = [[el("div", { class: "card pair" }, figure("Drawing", script.drawing), figure("Reference", script.reference)), questionView(script)], [controls]];
  if (!script.drawing) {
    const answer = script.scan ? el("div", { class: "card pane answer scan" }, el("h4", {}, "The answer"), picture(script.scan, "The answer")) : replyView(script, "The answer");
    columns = [[questionView(script), guideView(script)], [answer, controls]];
  }
  return el("div", { class: script.drawing ? "desk drawn" : "desk", "data-token": script.token }, columns.map((column) => el("div", {}, column)));
}

function finishedView() {
  const empty = { mark: "This folder has no written answers or drawings to mark.", pending: "No answer is waiting for a mark.", settle: "No two people have marked an answer differently." };
  const done = { mark: "Your sample is done. “markscheme agreement” compares it with the judge.", pending: empty.pending, settle: "Every disagreement is settled." };
  const said = state.tied ? "You have marked all that you can here." : (state.size ? done : empty)[QUEUE];
  return el("div", { class: "card finished" }, el("p", {}, said), state.more && button("Mark 25 more (m)", markMore));
}

function tiedView() {
  return state.tied > 0 && el("p", { class: "cautions" }, `Answers that stay pending because you and others are tied on them: ${state.tied}. Settle them under `,
    el("a", { href: "/settle" }, "Disagreements"), ", or have someone else mark them here.");
}

function draw(noted) {
  const disputes = state.disputes.length > 0 && el("nav", { "aria-label": "Disagreements" }, state.disputes.map(({ token, id, settled }) =>
    button(`${settled ? "✓ " : ""}${id}`, () => step({ token }), { class: "link", "aria-current": token === state.script?.token })));
  byId("work").replaceChildren(el("div", {},
    el("div", { class: "progress" }, el("progress", { value: state.done, max: state.size || 1, "aria-label": "Progress" }),
      el("b", { id: "tally" }, `${state.done} of ${state.size} ${QUEUE === "settle" ? "settled" : "marked"}`), state.undo && button("Undo", undo)),
    disputes, tiedView(), state.script ? scriptView(state.script, noted) : finishedView()));
  window.scrollTo(0, 0);
  if (!state.script) return;
  showWhatIsAsked();
  drawFields(false);
  byId("fields").focus({ preventScroll: true });
}

function typeKey(key, move) {
  const ids = state.script.types.map(({ id }) => id);
  if (key === "Backspace") digits = digits.slice(0, -1);
  else if (/^\d$/.test(key)) digits = ids.some((id) => String(id).startsWith(digits + key)) ? digits + key : key;
  else if (move) digits = String(ids[Math.max(0, Math.min(ids.length - 1, ids.indexOf(values[0]) + move))]);
  else return false;
  choose(0, digits && ids.includes(Number(digits)) ? Number(digits) : null, false);
  if (move && key !== "Backspace") digits = "";
  return true;
}

onKey((key) => {
  if (busy || !state) return false;
  const move = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, Backspace: -1 }[key];
  const field = state.script && fieldsOf(state.script)[cursor];
  // On a criterion of other than one mark, a digit could be meant as its marks.
  const yesOrNo = (field?.top ?? 1) === 1 ? { y: 1, n: 0, 1: 1, 0: 0 } : { y: 1, n: 0 };
  const value = field?.choices === YES_NO ? yesOrNo[key] : field?.choices?.find(([, label]) => label === key)?.[0];
  if (key === "u") undo();
  else if (!field) return key === "m" && state.more && markMore();
  else if (key === "Enter") enter(field);
  else if (key === "c") byId("note").focus();
  else if (field.types) return typeKey(key, move);
  else if (!field.choices && amountKey(field, key)) return true;
  else if (value != null) choose(cursor, value);
  else if (!move) return false;
  else {
    [cursor, digits] = [Math.max(0, Math.min(values.length - 1, cursor + move)), ""];
    drawFields();
  }
  return true;
});

askName(async (given) => {
  name = given;
  return step({}, await resend(ADDRESS, name));
});
