// An exam's list of items, with its filters.

const PAGE = 50;
const FILTERS = ["text", "subject", "topic", "run", "result"];

function chip(name, result) {
  const value = result?.value;
  const sign = value == null ? "·" : value === 1 ? "✓" : value === 0 ? "✗" : Math.min(99, Math.round(value * 100));
  const shade = value == null ? "none" : `s${Math.floor(Math.max(0, value) * 4.999)}`;
  const marked = result?.attempts.filter(({ status }) => status === "marked").length;
  const doubtful = result && hasDoubt(result);
  const partial = value != null && marked < result.attempts.length;
  const said = [`${name}: ${percent(value)}`, doubtful && "doubtful", partial && `${marked} of ${result.attempts.length} attempts marked`].filter(Boolean).join(", ");
  return el("span", { class: `cell ${shade}`, title: said, role: "img", "aria-label": said }, `${sign}${doubtful ? "?" : ""}${partial ? "*" : ""}`);
}

function itemRow(exam, item) {
  const results = new Map(runsOf(item).map((result) => [result.run, result]));
  const row = el("details", { class: "item", "data-id": item.id }, el("summary", {}, el("b", {}, item.id),
    el("span", { class: "clip quiet" }, questionText(item).slice(0, 200)),
    el("span", { class: "chips" }, exam.runs.map((name, run) => chip(name, results.get(run))))));
  row.addEventListener("toggle", () => {
    if (row.children.length === 1) row.append(...item.versions.map((version) => versionView(exam, item, version)));
  });
  return row;
}

class ItemList {
  found = [];
  applied = null;

  constructor(article, exam) {
    Object.assign(this, { article, exam });
    for (const name of ["filters", "list", "more", "tally"]) this[name] = article.querySelector(`.${name}`);
    const { subject, run } = this.filters.elements;
    const subjects = [...new Set(exam.items.map((item) => item.subject))].filter(Boolean);
    subject.append(...subjects.map((name) => el("option", { value: name }, asShown(name))));
    run.append(...exam.runs.map((name) => el("option", { value: name }, name)));
    this.more.addEventListener("click", () => {
      const first = this.shown;
      this.extend(first + PAGE);
      this.list.children[first].firstChild.focus();
    });
  }

  get shown() {
    return this.list.children.length;
  }

  get wanted() {
    return Object.fromEntries(FILTERS.map((name) => [name, this.filters.elements[name].value]));
  }

  // Sets the filters, and returns the names of any whose value the report does not have.
  filterBy(given) {
    for (const name of FILTERS) this.filters.elements[name].value = given[name] ?? "";
    const unknown = FILTERS.filter((name) => this.filters.elements[name].selectedIndex === -1);
    for (const name of unknown) this.filters.elements[name].value = "";
    const wanted = this.wanted;
    if (JSON.stringify(wanted) !== this.applied) {
      this.applied = JSON.stringify(wanted);
      this.found = this.exam.items.filter((item) => matches(this.exam, item, wanted));
      this.list.replaceChildren();
      this.extend(PAGE);
    }
    Object.assign(this.filters.elements.leave, { hidden: !wanted.topic, textContent: `Topic: ${asShown(wanted.topic)} ✕` });
    const chosen = FILTERS.filter((name) => wanted[name]).map((name) => `${name} “${asShown(wanted[name])}”`);
    this.tally.textContent = `${this.found.length} of ${this.exam.items.length} items${chosen.length ? `, with ${chosen.join(" and ")}` : ""}.`;
    return unknown;
  }

  extend(to) {
    for (const item of this.found.slice(this.shown, to)) this.list.append(itemRow(this.exam, item));
    this.more.hidden = this.shown >= this.found.length;
  }

  shortenTo(length) {
    while (this.shown > length) this.list.lastChild.remove();
    this.extend(length);
  }

  // The item's row, once the list reaches that far. There is none if the filters leave it out.
  rowOf(id) {
    const index = this.found.findIndex((item) => item.id === id);
    this.extend(index + 1);
    return this.list.children[index];
  }
}
