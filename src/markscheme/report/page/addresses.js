// The address after the # holds the filters and the open item, as in #topic=Biology/Cells&item=Biology_7.

const exams = JSON.parse(document.getElementById("data").textContent);
const lists = [...document.querySelectorAll("article")].map((article, n) => new ItemList(article, exams[n]));
// The row that the address names, which closes again on going back.
let addressed = null;

function addressOf(list, view) {
  const named = Object.entries({ exam: lists.length > 1 && list.exam.name, ...view }).filter(([, value]) => value);
  return `#${new URLSearchParams(named)}`;
}

function revealTopic(list, topic) {
  const link = [...list.article.querySelectorAll("[data-topic]")].find((each) => each.dataset.topic === topic);
  for (let node = link; node; node = node.parentElement) if (node.matches("details")) node.open = true;
}

function showAddress() {
  zoomed.close();
  // A plain anchor, such as a section's, leaves the list as it is.
  if (location.hash && !location.hash.includes("=")) return;
  const view = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const list = lists.find(({ exam }) => exam.name === view.exam) ?? lists[0];
  for (const other of lists) if (other !== list) other.filterBy({});
  const unknown = list.filterBy(view);
  revealTopic(list, view.topic);
  if (addressed) addressed.open = false;
  addressed = view.item && list.rowOf(view.item);
  if (view.item && !addressed) unknown.push("item");
  if (view.exam && view.exam !== list.exam.name) unknown.push("exam");
  for (const name of unknown) list.tally.append(` There is no ${name} “${view[name]}” here.`);
  if (addressed) {
    addressed.open = true;
    addressed.firstChild.focus({ preventScroll: true });
    addressed.scrollIntoView();
  } else if (location.hash) list.filters.closest("section").scrollIntoView();
}

// Records what the reader has just done. With `replace`, Back passes over what was before it.
function record(list, item, replace = false) {
  const address = addressOf(list, { ...list.wanted, item });
  if (address !== (location.hash || "#")) history[replace ? "replaceState" : "pushState"](null, "", address);
}

function onFilter(list, { target }) {
  // Each letter of a search would be a step of its own.
  const isTypingOn = target.name === "text" && new URLSearchParams(location.hash.slice(1)).has("text");
  list.filterBy(list.wanted);
  record(list, null, isTypingOn);
}

function onRow(list, row) {
  const opens = !row.open;
  if (!opens && row !== addressed) return;
  addressed = opens ? row : null;
  record(list, opens && row.dataset.id, !opens);
}

// The many cells of a heatmap and rings of a plot are not links, which keeps the file small.
function itemAt(target) {
  const cell = target.closest(".heatmap tbody td");
  if (cell) return cell.closest("table").rows[0].cells[cell.cellIndex].textContent;
  return target.closest("circle[data-item]")?.dataset.item;
}

function onClick(list, event) {
  const summary = event.target.closest(".item > summary");
  const item = itemAt(event.target);
  if (summary) onRow(list, summary.parentElement);
  else if (item) location.hash = addressOf(list, { item });
  // A link to the address that is shown already causes no event.
  else if (event.target.closest("a")?.href === location.href) showAddress();
}

for (const list of lists) {
  for (const link of lists.length > 1 ? list.article.querySelectorAll("a[href^='#'][href*='=']") : []) {
    link.href = addressOf(list, Object.fromEntries(new URLSearchParams(link.hash.slice(1))));
  }
  list.filters.addEventListener("input", (event) => onFilter(list, event));
  list.filters.addEventListener("submit", (event) => event.preventDefault());
  list.filters.elements.leave.addEventListener("click", (event) => {
    list.filters.elements.topic.value = "";
    onFilter(list, event);
  });
  list.article.addEventListener("click", (event) => onClick(list, event));
  list.filterBy({});
}
window.addEventListener("hashchange", showAddress);
showAddress();
