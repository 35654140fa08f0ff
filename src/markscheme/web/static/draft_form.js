"use strict";
// The form in which a draft is edited. It stays on the page while it is saved, so that typing goes on unbroken.
const HINTS = { passage: "a change reaches every item that shares it", accept: "one on each line", marks: "if not 1" };
const FORMATS = {
  choice: ["Choice: one option", "options", "answer", "accept"],
  slots: ["Slots: several options, all needed", "options", "answer"],
  short: ["Short: a key marks it", "answer", "accept"],
  written: ["Written: a judge marks it", "model_answer", "conditions"],
  "choice+reason": ["Choice and reason: a judge marks it", "options", "answer", "model_answer", "conditions"],
  drawing: ["Drawing", "points", "taxonomy", "difficulty", "image_type"],
  "": ["Open: an answer makes it short, and a model answer written", "options", "answer", "accept", "model_answer", "conditions"],
};
const ALWAYS = ["passage", "question", "format", "subject", "marks"];

// A control has a `node`, and a `value` that is text or a list of rows.
function textControl(field, title, rows) {
  const box = rows ? el("textarea", { name: field }) : el("input", { name: field });
  return {
    node: el("label", {}, HINTS[field] ? `${title} (${HINTS[field]})` : title, box),
    get value() { return box.value; },
    set value(text) {
      box.value = text;
      if (rows) box.rows = Math.min(14, Math.max(rows, text.split("\n").length + Math.floor(text.length / 90)));
    },
  };
}

function formatControl(title, isSettled) {
  const list = el("select", { name: "format" }, Object.entries(FORMATS).filter(([value]) => value || !isSettled).map(([value, [label]]) => el("option", { value }, label)));
  return { node: el("label", {}, title, list), get value() { return list.value; }, set value(format) { list.value = format; } };
}

// `boxes` makes a row's boxes by their names, and `blank` gives the values of a row that is added.
function rowsControl(title, noun, boxes, blank) {
  const list = el("div", {}), foot = el("p", {});
  const add = (values) => {
    const row = el("div", { class: `row ${noun}` });
    for (const [key, box] of Object.entries(boxes(values))) {
      [box.dataset.key, box.value] = [key, values[key]];
      row.append(box);
    }
    const remove = () => {
      row.remove();
      list.dispatchEvent(new Event("input", { bubbles: true }));
    };
    row.append(button("✗", remove, { "aria-label": `Remove this ${noun}` }));
    list.append(row);
    return row;
  };
  const control = {
    node: el("div", {}, el("h4", {}, title), list, foot), list, foot,
    get value() { return [...list.children].map((row) => Object.fromEntries([...row.querySelectorAll("[data-key]")].map((box) => [box.dataset.key, box.value]))); },
    set value(rows) {
      list.replaceChildren();
      rows.forEach(add);
      list.dispatchEvent(new Event("input"));
    },
  };
  foot.append(button(`Add ${noun === "option" ? "an" : "a"} ${noun}`, () => add(blank(control.value)).querySelector("textarea").focus()));
  return control;
}

function optionsControl(title) {
  const boxes = ({ label, text }) => ({
    label: el("input", { "aria-label": "Label" }), text: el("textarea", { rows: text.split("\n").length, "aria-label": `Option ${label}` }),
  });
  // Kana do not follow one another by their codes, so those are left to be typed.
  const next = (label = "@") => (/^[@-Ya-y1-8①-⑲]$/.test(label) ? String.fromCodePoint(label.codePointAt(0) + 1) : "");
  return rowsControl(title, "option", boxes, (rows) => ({ label: next(rows.at(-1)?.label), text: "" }));
}

function pointsControl(title) {
  const boxes = () => ({ question: el("textarea", { rows: 2, "aria-label": "Scoring point" }), weight: el("input", { inputmode: "decimal", "aria-label": "Weight" }) });
  const control = rowsControl(`${title} and weights`, "point", boxes, () => ({ question: "", weight: "" }));
  const total = el("span", { class: "note" });
  const weights = () => [...control.list.querySelectorAll("input")];
  const weightIn = (box) => Number(box.value.replace(",", "."));
  const sum = () => weights().reduce((all, box) => all + weightIn(box), 0);
  const rounded = (weight) => Number(weight.toFixed(4));
  const recount = () => (total.textContent = ` The weights add up to ${rounded(sum())}.`);
  const rescale = () => {
    const [all, [first]] = [sum(), weights()];
    for (const box of weights()) box.value = rounded(all ? weightIn(box) / all : 1 / weights().length);
    if (first) first.value = rounded(weightIn(first) + 1 - sum());
    recount();
  };
  control.list.addEventListener("input", recount);
  control.foot.append(" ", button("Scale to 1", rescale), total);
  return control;
}

const formValues = ({ option_rows, passage, ...fields }) => ({ ...fields, options: option_rows, ...(passage != null && { passage }) });
// The server trims what it stores, and a browser rewrites line ends.
const comparable = (value) => JSON.stringify(value, (_, each) => (typeof each === "string" ? each.replaceAll("\r\n", "\n").trim() : each));
const differing = (values, from) => Object.fromEntries(Object.entries(values).filter(([field, value]) => comparable(value) !== comparable(from[field])));

class DraftForm {
  constructor(fields, titles) {
    const text = (field, rows) => [field, textControl(field, titles[field], rows)];
    const main = [
      ...(fields.passage == null ? [] : [text("passage", 3)]), text("question", 3), ["format", formatControl(titles.format, fields.format !== "")],
      text("answer"), ["options", optionsControl(titles.options)], text("accept", 1), text("model_answer", 1), text("conditions", 1), ["points", pointsControl(titles.points)],
    ];
    const small = ["subject", "taxonomy", "difficulty", "image_type", "marks"].map((field) => text(field));
    this.controls = Object.fromEntries([...main, ...small]);
    this.node = el("div", {}, main.map(([, { node }]) => node), el("div", { class: "pair" }, small.map(([, { node }]) => node)));
    this.node.querySelector("select").addEventListener("change", () => this.showWhatIsOfUse());
    const stored = formValues(fields);
    for (const [field, control] of Object.entries(this.controls)) control.value = stored[field];
    // What the server has, as the controls give it back: a one-line box drops line breaks.
    this.stored = this.values();
    this.showWhatIsOfUse();
  }

  values() {
    return Object.fromEntries(Object.entries(this.controls).map(([field, control]) => [field, control.value]));
  }

  edits() {
    return differing(this.values(), this.stored);
  }

  // Takes on the item as it is stored now. A field that was changed since `since` keeps what was typed.
  update(fields, since) {
    const stored = { passage: "", ...formValues(fields) }, now = this.values(), typed = differing(now, since);
    for (const [field, control] of Object.entries(this.controls)) {
      if (field in typed) this.stored[field] = stored[field];
      else {
        if (comparable(now[field]) !== comparable(stored[field])) control.value = stored[field];
        this.stored[field] = control.value;
      }
    }
    this.showWhatIsOfUse();
  }

  showWhatIsOfUse() {
    const used = [...ALWAYS, ...(FORMATS[this.controls.format.value] ?? FORMATS[""]).slice(1)];
    for (const [field, { node, value }] of Object.entries(this.controls)) {
      node.hidden = !used.includes(field) && value.length === 0 && !node.contains(document.activeElement);
    }
  }
}
