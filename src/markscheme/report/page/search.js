// An item as plain text, for its preview and for search, and the filters that choose items.

const asShown = (name) => name.replaceAll("_", " ");
const fold = (text) => asShown(text.normalize("NFKC").toLowerCase()).replace(/\s+/g, " ").replace(/ ?\/ ?/g, "/");
const runsOf = (item) => item.versions.flatMap((version) => version.runs).sort((a, b) => a.run - b.run);
const hasDoubt = ({ attempts }) => attempts.some(({ doubt }) => doubt);

const grouped = (text = "") => (/^[\p{L}\p{N}.]+$/u.test(text) || text.length < 2 ? text : `(${text})`);

// By its tag, how an element is written on one line. Without this, one half would read "12".
const ON_ONE_LINE = {
  mfrac: ([above, below]) => `${grouped(above)}/${grouped(below)}`,
  msup: ([base, power]) => `${base}^${grouped(power)}`,
  msub: ([base, index]) => `${base}_${grouped(index)}`,
  msubsup: ([base, index, power]) => `${base}_${grouped(index)}^${grouped(power)}`,
  msqrt: (parts) => `√${grouped(parts.join(""))}`,
  mroot: ([base, degree]) => `${grouped(base)}^(1/${degree})`,
  mtable: (rows) => rows.join("; "),
  mtr: (cells) => cells.join(" "),
  mspace: () => " ",
  rt: () => "",
  rp: () => "",
};
const STANDS_APART = "p, li, td, th, pre, math[display=block]";

function plainText(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.textContent;
  const parts = [...node.childNodes].map(plainText);
  const text = ON_ONE_LINE[node.localName]?.(parts) ?? parts.join("");
  return node.matches(STANDS_APART) ? ` ${node.dataset.sign ?? ""} ${text} ` : text;
}

// Formulas on lines of their own, as in "x = 1" above "2y = 4", must not read as one.
const LINES_OF_MATHS = /<\/math>(\s*\n\s*)?(?=<math)/g;
const htmlAsText = (html) => plainText(rendered(html.replace(LINES_OF_MATHS, "</math>; "))).replace(/\s+/g, " ").replaceAll(" ;", ";").trim();

function questionText(item) {
  item.text ??= htmlAsText(item.versions[0].prompt.filter((part) => typeof part === "string").join(" "));
  return item.text;
}

const attemptTexts = (attempt) => [
  attempt.reply, attempt.reasoning, attempt.reason, attempt.error, attempt.by, attempt.key_mark?.reason,
  attempt.point_reasons, attempt.scale_reasons, attempt.quotes,
];

// The words that an item shows when it is opened, as search compares them. Each is worked out once.
function itemWords(item) {
  const scheme = item.versions.flatMap(({ key, conditions, points = [], lines = [] }) => [
    htmlAsText(key), htmlAsText(conditions), points.map(([question]) => question), lines.map(({ steps }) => steps.map(([, html]) => htmlAsText(html))),
  ]);
  return fold([item.id, item.subject, item.topic, item.tags, questionText(item), scheme].flat(3).join(" | "));
}

function mentions(item, runs, text) {
  item.words ??= itemWords(item);
  const saysIt = (result) => (result.words ??= fold(result.attempts.flatMap(attemptTexts).flat().join(" | "))).includes(text);
  return item.words.includes(text) || runs.some(saysIt);
}

const RESULTS = {
  "": () => true,
  lost: (runs) => runs.some(({ value }) => value != null && value < 1),
  full: (runs) => runs.every(({ value }) => value === 1),
  unmarked: (runs) => runs.some(({ attempts }) => attempts.some(({ status }) => status !== "marked")),
  doubtful: (runs) => runs.some(hasDoubt),
  checked: (runs) => runs.some(({ attempts }) => attempts.some(({ key_mark }) => key_mark)),
  none: (runs) => runs.some(({ attempts }) => attempts.some(({ outcome }) => outcome && outcome !== "answered")),
  split: (_, all) => {
    const values = all.map(({ value }) => value).filter((value) => value != null);
    return Math.max(...values) - Math.min(...values) >= 0.5;
  },
};

function matches(exam, item, { text, subject, topic, run, result }) {
  const all = runsOf(item);
  const runs = all.filter((each) => !run || exam.runs[each.run] === run);
  if (!runs.length || (subject && item.subject !== subject) || !RESULTS[result](runs, all)) return false;
  if (topic && !`${item.topic}/`.startsWith(`${topic}/`)) return false;
  return !text.trim() || mentions(item, runs, fold(text.trim()));
}
