// Paper cannot scroll. So for printing, wide tables are cut into parts, and the lists are filled.

// In the screen's pixels, what fits across A4 or US Letter once the print style has reduced the type.
const PAPER_WIDTH = 800;
// A column of words is folded to about this on paper.
const FOLDED_WIDTH = 150;
const MOST_ITEMS = 2000;
const MOST_COLUMNS = 600;

const printNote = (text) => el("p", { class: "note for-print" }, text);

// The table's columns in groups that each fit the paper beside its leading columns of words.
function columnGroups(table, leading) {
  const widths = [...table.rows[0].cells].slice(0, MOST_COLUMNS + leading).map((cell) => cell.offsetWidth);
  const room = PAPER_WIDTH - widths.slice(0, leading).reduce((sum, width) => sum + Math.min(width, FOLDED_WIDTH), 0);
  const groups = [[]];
  let used = 0;
  for (let column = leading; column < widths.length; column++) {
    if (used > 0 && used + widths[column] > room) {
      groups.push([]);
      used = 0;
    }
    groups.at(-1).push(column);
    used += widths[column] + 1;
  }
  return groups;
}

function withColumns(table, columns) {
  const copy = table.cloneNode();
  for (const section of table.children) {
    const rows = [...section.rows].map((row) => el("tr", { class: row.className }, columns.map((column) => row.cells[column].cloneNode(true))));
    copy.append(el(section.localName, {}, rows));
  }
  return copy;
}

function partsOf(table) {
  const leading = Number(table.dataset.leading ?? 1);
  const groups = columnGroups(table, leading);
  if (groups.length < 2) return null;
  const parts = groups.map((group) => withColumns(table, [...Array(leading).keys(), ...group]));
  const all = table.rows[0].cells.length - leading;
  return el("div", { class: "for-print parts" }, parts, all > MOST_COLUMNS && printNote(`Only the first ${MOST_COLUMNS} of ${all} columns are printed.`));
}

let lengthsOnScreen = null;

window.addEventListener("beforeprint", () => {
  if (lengthsOnScreen) return;
  // All are measured before any is added, since each change would have the page laid out again.
  const tables = [...document.querySelectorAll(".scroll > table")];
  tables.map(partsOf).forEach((parts, n) => parts && tables[n].before(parts));
  lengthsOnScreen = lists.map((list) => list.shown);
  for (const list of lists) {
    list.extend(MOST_ITEMS);
    const cut = list.shown < list.found.length ? `Only the first ${list.shown} are printed: filter the list for others. ` : "";
    list.tally.after(printNote(`${cut}An item's question and replies are printed only if it is open, and its reasoning only if that is.`));
  }
});

window.addEventListener("afterprint", () => {
  for (const node of document.querySelectorAll(".for-print:not(.kept)")) node.remove();
  lengthsOnScreen?.forEach((length, n) => lists[n].shortenTo(length));
  lengthsOnScreen = null;
});
