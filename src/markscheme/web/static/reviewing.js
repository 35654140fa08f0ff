"use strict";
const TITLES = {
  passage: "Shared passage (a change reaches every item that shares it)", question: "Question",
  options: "Options: one on each line, its label first", answer: "Answer", accept: "Others that earn the mark too: one on each line", model_answer: "Model answer", conditions: "Conditions for a judge",
  marks: "Marks, if not 1", subject: "Subject", taxonomy: "Topic", difficulty: "Difficulty", image_type: "Image type",
};
const SIGNS = { draft: "○", accepted: "✓", rejected: "✗" };
let name, state, busy = false;

// Only what differs from the item as it was shown.
function edits() {
  const form = byId("draft"), shown = state.item.fields, changed = {};
  for (const field of Object.keys(TITLES)) {
    if (form.elements[field] && form.elements[field].value !== shown[field]) changed[field] = form.elements[field].value;
  }
  const points = [...form.querySelectorAll(".point")].map((row) => ({ question: row.children[0].value, weight: row.children[1].value }));
  return JSON.stringify(points) === JSON.stringify(shown.points) ? changed : { ...changed, points };
}

async function step(request = {}, said = "") {
  if (busy) return false;
  busy = true;
  const edit = byId("draft") ? edits() : {};
  const changes = Object.keys(edit).length > 0 || request.status || request.figure;
  const answer = await send("/api/review", { name, id: state?.item.id, ...(changes && { version: state.item.version, edit }), ...request });
  busy = false;
  // After an error the form stays as it was typed.
  if (answer.error) return tell(answer.error, true);
  tell(said || (changes ? `Saved ${state.item.id}.` : ""));
  state = answer;
  draw();
  return true;
}

const decide = (status) => step({ status }, `${state.item.id} is ${status === "draft" ? "a draft again" : status}.`);
const move = (by) => step({ then: state.items[state.items.findIndex(({ id }) => id === state.item.id) + by]?.id });

function textField(field, rows) {
  const value = state.item.fields[field];
  const box = rows ? el("textarea", { name: field, rows: Math.min(14, Math.max(rows, value.split("\n").length + Math.floor(value.length / 90))) }) : el("input", { name: field });
  box.value = value;
  return el("label", {}, TITLES[field], box);
}

function pointsView() {
  const total = el("span", { class: "note" }), list = el("div", {});
  const weights = () => [...list.querySelectorAll("input")];
  const sum = () => weights().reduce((all, box) => all + Number(box.value.replace(",", ".")), 0);
  const recount = () => (total.textContent = ` The weights add up to ${Number(sum().toFixed(4))}.`);
  const add = ({ question, weight }) => {
    const row = el("div", { class: "point" }, el("textarea", { rows: 2, "aria-label": "Scoring point" }, question),
      el("input", { value: weight, inputmode: "decimal", "aria-label": "Weight" }),
      button("✗", () => { row.remove(); recount(); }, { "aria-label": "Remove this point" }));
    list.append(row);
  };
  const rescale = () => {
    const all = sum();
    for (const box of weights()) box.value = Number((all ? Number(box.value.replace(",", ".")) / all : 1 / weights().length).toFixed(4));
    weights()[0].value = Number((Number(weights()[0].value) + 1 - sum()).toFixed(4));
    recount();
  };
  state.item.fields.points.forEach(add);
  list.addEventListener("input", recount);
  recount();
  return [el("h4", {}, "Scoring points and weights"), list,
    el("p", {}, button("Add a point", () => add({ question: "", weight: "" })), " ", button("Scale to 1", rescale), total)];
}

function menu(title, choices, chosen) {
  const list = el("select", { "aria-label": title }, el("option", { value: "" }, `${title}…`), choices.map((choice) => el("option", {}, choice)));
  const go = button("Do it", () => list.value && chosen(list.value), { "aria-label": `${title}: do it`, hidden: "" });
  list.addEventListener("change", () => (go.hidden = !list.value));
  return [list, go];
}

function figuresView(drawn) {
  const others = state.items.map(({ id }) => id).filter((id) => id !== state.item.id);
  const action = drawn ? "reference" : "attach", title = drawn ? "Replace the reference" : "Attach a picture";
  const upload = el("input", { type: "file", accept: "image/*", "aria-label": `${title} from a file` });
  upload.addEventListener("change", () => {
    const reader = new FileReader();
    reader.onload = () => step({ figure: { action, path: upload.files[0].name, upload: reader.result.split(",")[1] } });
    if (upload.files[0]) reader.readAsDataURL(upload.files[0]);
  });
  return [el("h4", {}, "Figures"),
    state.item.figures.map(([path, address, isReference]) => el("div", { class: "attached" }, el("img", { src: address, alt: "" }), el("span", { class: "clip" }, path),
      !isReference && [menu("Move to", others, (to) => step({ figure: { action: "move", path, to } })), button("Remove", () => step({ figure: { action: "remove", path } }))])),
    el("div", { class: "attached" }, menu(title, state.pictures, (path) => step({ figure: { action, path } })), upload)];
}

function draftView({ item }) {
  const drawn = item.format === "drawing" || item.fields.points.length > 0;
  const form = el("form", { id: "draft", class: "card" },
    el("div", { class: "attached" }, button("Accept (a)", () => decide("accepted"), { class: "main" }), button("Reject (r)", () => decide("rejected")),
      button("Save (s)", () => step()), item.status !== "draft" && button("Back to draft (d)", () => decide("draft"))),
    item.fields.passage != null && textField("passage", 3), textField("question", 3),
    drawn ? pointsView() : [textField("options", 2), textField("answer"), textField("accept", 1), textField("model_answer", 1), textField("conditions", 1)],
    el("div", { class: "pair" }, (drawn ? ["subject", "taxonomy", "difficulty", "image_type", "marks"] : ["subject", "marks"]).map((field) => textField(field))),
    figuresView(drawn));
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("keydown", (event) => {
    if (event.key === "Escape") event.target.blur();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) decide("accepted");
  });
  return form;
}

function sourceView({ source, prompt, types }) {
  const share = (value) => (value == null ? "" : ` (${(100 * value).toFixed(1)}%)`);
  return [
    el("div", { class: "card" }, el("h4", {}, `Source${source.place ? `: ${source.place}` : ""}`),
      source.crops.map((address, n) => picture(address, `Source ${n + 1}`)),
      source.text && el("details", source.crops.length ? {} : { open: "" }, el("summary", { class: "link" }, "Its text, as it was read"), el("pre", { tabindex: 0 }, source.text))),
    el("div", { class: "card" }, el("h4", {}, "As a candidate sees it"), prompt.map((part, n) => (part.html == null ? picture(part.image, `Figure ${n + 1}`) : rendered(part.html)))),
    types.length > 0 && el("div", { class: "card" }, el("h4", {}, "Answer types"), types.map(([id, text, correct, value]) => el("p", { class: "note" }, `${correct ? "✓" : "✗"} ${id}: ${text}${share(value)}`))),
  ];
}

function draw() {
  const { items, item } = state, done = items.filter(({ status }) => status !== "draft").length;
  const history = Object.entries(item.history).filter(([, who]) => who).map(([what, who]) => `${what.replace("_", " ")} ${who}`);
  const flags = [item.trouble, ...item.flags].filter(Boolean);
  byId("work").replaceChildren(el("div", { class: "review", "data-id": item.id },
    el("nav", { "aria-label": "Items" }, items.map(({ id, status, flagged }) =>
      button(`${SIGNS[status]} ${id}${flagged ? " ⚑" : ""}`, () => step({ then: id }), { class: "link", "aria-current": id === item.id, title: status }))),
    el("div", {},
      el("div", { class: "progress" }, el("h1", {}, item.id), el("progress", { value: done, max: items.length, "aria-label": "Progress" }), el("b", { id: "tally" }, `${done} of ${items.length} reviewed`)),
      el("p", { class: "note" }, [item.status, item.format, ...history].filter(Boolean).join(" · "), ". ", kbd("j"), kbd("k"), " next and previous, ", kbd("e"), " edit, ", kbd("Esc"), " leave a box, ", kbd("z"), " zoom."),
      flags.length > 0 && el("aside", { class: "cautions" }, el("ul", {}, flags.map((flag) => el("li", {}, flag)))),
      el("div", { class: "desk" }, el("div", {}, sourceView(item)), el("div", {}, draftView(state))))));
  byId("work").querySelector("nav [aria-current=true]").scrollIntoView({ block: "nearest" });
}

const KEYS = {
  a: () => decide("accepted"), r: () => decide("rejected"), d: () => decide("draft"), s: () => step(),
  j: () => move(1), k: () => move(-1), e: () => byId("draft").elements.question.focus(),
};
onKey((key) => {
  if (!byId("draft") || !KEYS[key]) return false;
  KEYS[key]();
  return true;
});
window.addEventListener("beforeunload", (event) => byId("draft") && Object.keys(edits()).length > 0 && event.preventDefault());
askName((given) => {
  name = given;
  return step();
});
