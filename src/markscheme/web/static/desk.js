"use strict";
// What the pages for marking by hand have in common.

function questionView(script) {
  return el("div", { class: "card pane question", tabindex: 0 }, el("h4", {}, `Question ${script.id}`), promptView(script.prompt));
}

// The reply with its Markdown and maths rendered, or at a press just as it was written.
function replyView(script, ...heading) {
  const pretty = script.reply ? rendered(script.reply_html) : el("div", {}, "(empty)");
  const reply = el("div", { class: "reply", tabindex: 0 }, pretty);
  const change = button("Show as written", () => {
    const isPretty = pretty.isConnected;
    reply.replaceChildren(isPretty ? el("pre", {}, script.reply) : pretty);
    change.textContent = isPretty ? "Show rendered" : "Show as written";
    byId("fields").focus({ preventScroll: true });
  }, { class: "link note" });
  return el("div", { class: "card pane answer" }, el("h4", {}, ...heading, pretty.textContent !== script.reply && script.reply && change), reply);
}

// A long passage comes before what is asked about it, so the end is what has to be in sight.
function showWhatIsAsked() {
  const question = byId("work").querySelector(".desk:not(.drawn) .question");
  const toTheEnd = () => question?.scrollTo(0, question.scrollHeight);
  question?.addEventListener("load", toTheEnd, { capture: true });
  toTheEnd();
}

function guideView(script) {
  return script.guide.length > 0 && el("div", { class: "card pane guide", tabindex: 0 }, script.guide.map(([title, html]) => [el("h4", {}, title), rendered(html)]));
}

function noteInput(value = "") {
  const note = el("input", { id: "note", maxlength: 10000, value });
  note.addEventListener("keydown", (event) => ["Enter", "Escape"].includes(event.key) && !event.isComposing && byId("fields").focus());
  return note;
}

// A note that was begun while its mark is on the way would be lost, and its next letters would mark the next answer.
function lockNote(locked = true) {
  if (byId("note")) byId("note").disabled = locked;
}

function historyView(history) {
  const said = (mark) => (mark.points ? `points ${mark.points.join("")}${mark.scales.length ? `, scales ${mark.scales.join("")}` : ""}` : `${worthText(mark)}${mark.type_id == null ? "" : `, type ${mark.type_id}`}`);
  return history.length > 0 && el("div", { class: "earlier" }, el("h4", {}, "Earlier marks"), history.map((mark) =>
    el("p", { class: "note" }, `${mark.when} UTC, ${mark.by}${mark.settles ? " settled it" : ""}: ${said(mark)}${mark.undone ? " (undone)" : ""}. ${mark.note}`)));
}
