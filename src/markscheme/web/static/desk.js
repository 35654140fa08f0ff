"use strict";
// What the pages for marking by hand have in common.

const unsentKey = (address, name) => `unsent ${address} ${name}`;

// A mark is kept until the server has it, so that closing the page meanwhile loses nothing either.
async function sendSafely(address, body) {
  if (body.mark) localStorage.setItem(unsentKey(address, body.name), JSON.stringify(body));
  const answer = await send(address, body);
  if (body.mark) localStorage.removeItem(unsentKey(address, body.name));
  return answer;
}

// Sends the mark that an earlier visit could not, and returns whether there was one.
async function resend(address, name) {
  const unsent = JSON.parse(localStorage.getItem(unsentKey(address, name)));
  if (unsent) await sendSafely(address, unsent);
  return Boolean(unsent);
}

function questionView(script) {
  return el("div", { class: "card" }, el("h4", {}, `Question ${script.id}`),
    script.prompt.map((part, n) => (part.html == null ? picture(part.image, `Figure ${n + 1}`) : rendered(part.html))));
}

function guideView(script) {
  return script.guide.length > 0 && el("div", { class: "card" }, script.guide.map(([title, html]) => [el("h4", {}, title), rendered(html)]));
}

function noteInput(value = "") {
  const note = el("input", { id: "note", maxlength: 10000, value });
  note.addEventListener("keydown", (event) => ["Enter", "Escape"].includes(event.key) && !event.isComposing && byId("fields").focus());
  return note;
}

function historyView(history) {
  const said = (mark) => (mark.points ? `points ${mark.points.join("")}${mark.scales.length ? `, scales ${mark.scales.join("")}` : ""}` : `${worthText(mark)}${mark.type_id == null ? "" : `, type ${mark.type_id}`}`);
  return history.length > 0 && el("div", { class: "card" }, el("h4", {}, "Earlier marks"), history.map((mark) =>
    el("p", { class: "note" }, `${mark.when} UTC, ${mark.by}${mark.settles ? " settled it" : ""}: ${said(mark)}${mark.undone ? " (undone)" : ""}. ${mark.note}`)));
}
