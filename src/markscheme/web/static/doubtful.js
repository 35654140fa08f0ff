"use strict";
const ADDRESS = "/api/doubtful";
let name, state, busy = false;

const verdict = (mark) => `${worthSign(mark)} ${worthText(mark)}`;
const takesTotal = () => Boolean(state.script.takes_total || state.script.lines);
const ownMark = () => state.script.history.findLast((mark) => mark.by === state.name && !mark.settles && !mark.undone);

async function step(request = {}, said = "") {
  if (busy) return false;
  busy = true;
  lockNote();
  const answer = await sendSafely(ADDRESS, { name, ...request }, state?.script?.id);
  lockNote(false);
  busy = false;
  drawRefused(ADDRESS, name, (stored) => step({}, stored ? "The mark is stored." : ""));
  if (answer.error) {
    const shown = (request.token || request.attempt) && (await step());
    tell(answer.error, true);
    return shown;
  }
  state = answer;
  tell(said);
  draw();
  return true;
}

function save(correct) {
  const { out_of, lines } = state.script;
  store(lines ? { marks: correct ? out_of : 0 } : { correct });
}

function store(mark) {
  const { token, id, out_of } = state.script;
  step({ token, mark: { ...mark, note: byId("note").value } }, `Saved ${id} as ${worthText({ ...mark, out_of })}.`);
}

function totalView({ out_of, lowest }, own) {
  const box = el("input", { id: "total", class: "amount", inputmode: "decimal", "aria-label": "Marks", value: own?.marks == null ? "" : marksText(own.marks) });
  box.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") byId("fields").focus();
    if (key !== "Enter") return;
    const marks = amountIn({ top: out_of, lowest }, box.value);
    if (marks == null) tell(`Give marks from ${marksText(lowest)} to ${marksText(out_of)}.`, true);
    else store({ marks });
  });
  return el("div", { class: "field" }, el("div", {}, `Or its marks, out of ${marksText(out_of)}`, el("div", { class: "note" }, kbd("m"), ", the number, then ", kbd("Enter"))), box);
}

const undo = () => (state.undo ? step({ undo: state.undo }, "Undone.") : tell("There is nothing to undo."));
const withdraw = () => (ownMark() ? step({ token: state.script.token, withdraw: true }, "Your mark is taken back.") : tell("You have given this answer no mark."));
const show = (token) => token && step({ token });

function wordsView({ key, read, judges }) {
  const word = (who, what, ...why) => el("div", { class: "word" }, el("b", {}, who), el("div", {}, what, why.map((text) => text && el("p", { class: "note" }, text))));
  return el("div", { class: "words" },
    word("Read as", read ?? "(nothing)"),
    word("Key's mark", [verdict(key), " ", el("em", { class: key.doubt ? "tag warn" : "tag" }, key.doubt ? "doubtful" : "sure")], DOUBTS[key.doubt], key.reason),
    judges.map((judge) => word(judge.name, judge.error ? "failed" : verdict(judge), judge.error, judge.reason)));
}

function scriptView(script) {
  const own = ownMark();
  const choice = (correct, label) => button(label, () => save(correct), { "aria-pressed": own?.correct === correct && (correct || !(own.marks > 0)) });
  const reply = replyView(script, "The reply ", el("span", { class: "quiet" }, `in ${script.run}${script.repeat ? `, attempt ${script.repeat + 1}` : ""}`));
  const controls = el("div", { class: "card pane controls" },
    wordsView(script),
    el("div", { id: "fields", tabindex: -1, class: "field", "aria-current": true, role: "group", "aria-label": "Does the answer earn the mark?" },
      takesTotal() ? "Is the answer wholly right (yes), or wholly wrong (no)?" : "Does the answer earn the mark?", el("div", { class: "choices" }, choice(true, "yes"), choice(false, "no"), own && button("Take back", withdraw))),
    takesTotal() && totalView(script, own),
    el("p", { class: "note" }, kbd("y"), kbd("n"), " mark it, ", kbd("←"), kbd("→"), " move, ", kbd("x"), " take back, ", kbd("u"), " undo, ", kbd("c"), " note, ", kbd("z"), " zoom."),
    el("label", {}, "Note, which is saved with the mark", noteInput(own?.note)), historyView(script.history));
  return el("div", { class: "desk", "data-token": script.token },
    el("div", {}, questionView(script), guideView(script)), el("div", {}, reply, controls));
}

function finishedView() {
  return el("div", { class: "card finished" },
    el("p", {}, state.size ? "Every doubtful mark is checked. Use ← and → to look through them again." : "The key has no doubtful marks in this folder."),
    el("p", { class: "note" }, "To overrule a sure mark, open its item under ", el("a", { href: "/" }, "Results"), "."));
}

function progressView() {
  const judged = state.size - state.done - state.open;
  return el("div", { class: "progress" }, el("progress", { value: state.done, max: state.size || 1, "aria-label": "Progress" }),
    el("b", { id: "tally" }, `${state.done} of ${state.size} checked`),
    judged > 0 && el("span", { class: "note" }, `Settled by a judge, and shown last: ${judged}.`),
    state.size > 0 && el("span", { class: "moves" }, button("←", () => show(state.before), { "aria-label": "Previous", "data-repeats": "" }),
      state.number ? ` ${state.number} ` : " ", button("→", () => show(state.after), { "aria-label": "Next", "data-repeats": "" })),
    state.undo && button("Undo", undo));
}

function misquotedView() {
  return state.misquoted > 0 && el("p", { class: "cautions" }, `Marks that are doubtful because a judge misquotes the answer: ${state.misquoted}. They are under `, el("a", { href: "/pending" }, "Mark what is pending"), ".");
}

function draw() {
  byId("work").replaceChildren(el("div", {}, progressView(), misquotedView(), state.script ? scriptView(state.script) : finishedView()));
  window.scrollTo(0, 0);
  if (!state.script) return;
  showWhatIsAsked();
  // A long reply gives its answer at the end.
  const reply = byId("work").querySelector(".reply");
  reply.scrollTop = reply.scrollHeight;
  byId("fields").focus({ preventScroll: true });
}

onKey((key) => {
  if (busy || !state) return false;
  const correct = { y: true, 1: true, n: false, 0: false }[key];
  if (key === "u") undo();
  else if (["ArrowLeft", "k"].includes(key)) show(state.before);
  else if (["ArrowRight", "j"].includes(key)) show(state.after);
  else if (!state.script) return false;
  else if (correct != null) save(correct);
  else if (key === "x") withdraw();
  else if (key === "m" && takesTotal()) byId("total").select();
  else if (key === "c") byId("note").focus();
  else return false;
  return true;
});

// A link in the report names an attempt after the #.
const linked = () => (location.hash.length > 1 ? { attempt: Object.fromEntries(new URLSearchParams(location.hash.slice(1))) } : {});
window.addEventListener("hashchange", () => state && step(linked()));

askName(async (given) => {
  name = given;
  return step(linked(), await resend(ADDRESS, name));
});
