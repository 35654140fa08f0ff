// One item when it is opened: its question, and what each run answered and earned.

const percent = (share) => (share == null ? "–" : `${(share * 100).toFixed(1)}%`);
const tick = (good) => (good ? "✓" : "✗");
const head = (...names) => el("thead", {}, el("tr", {}, names.map((name) => el("th", { scope: "col" }, name))));

function picture(number, description) {
  if (number == null) return el("p", { class: "note" }, "There is no image.");
  const image = el("img", { alt: description });
  const button = el("button", { type: "button", class: "picture" }, image);
  const place = el("div", {}, button);
  const load = () => {
    const address = document.getElementById(`picture-${number}`).textContent;
    if (address) image.src = address;
    else place.replaceChildren(el("p", { class: "note" }, "This image is missing from the results folder, or damaged."));
  };
  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", load);
  else load();
  button.addEventListener("click", () => zoom(image));
  return place;
}

function distribution(exam, version) {
  const rows = version.types.map(([id, html, correct, share]) => {
    const pins = version.runs.flatMap(({ run, attempts }) => {
      const times = attempts.filter((attempt) => attempt.type_id === id).length;
      return times ? [el("b", { class: "pin", title: exam.runs[run] }, run + 1), times > 1 && `×${times} `] : [];
    });
    const fill = el("span", { class: correct ? "fill" : "fill wrong", style: `width:${100 * (share || 0)}%` });
    return el("tr", {}, el("td", {}, `${tick(correct)} ${id}`), el("td", {}, rendered(html, "span")),
      el("td", { class: "figure" }, percent(share), el("span", { class: "track" }, fill)), el("td", {}, pins));
  });
  return el("div", { class: "card" }, el("h4", {}, "Answer types"),
    el("table", {}, head("type", "answer", "students", "runs"), el("tbody", {}, rows)),
    exam.students_note && el("p", { class: "note" }, exam.students_note),
    version.unreliable && el("p", { class: "note" }, "These shares do not add up, so those of wrong answers are unreliable."));
}

function scoring(version, attempt) {
  const row = (mark, what, why, weight) =>
    el("tr", {}, el("td", {}, mark), el("td", {}, what, why && el("div", { class: "note" }, why)), el("td", { class: "figure" }, weight));
  return el("table", {}, head("", "scoring point", "weight"), el("tbody", {},
    version.points.map(([question, weight], n) =>
      row(attempt.points ? tick(attempt.points[n]) : "·", question, attempt.point_reasons?.[n], weight.toFixed(2))),
    (attempt.scales || []).map((score, n) => row(`${score}/${version.scales[n][1]}`, version.scales[n][0], attempt.scale_reasons?.[n], ""))));
}

// Each criterion, or the level, with its marks and the grounds for them.
function rubricView(version, attempt) {
  const several = version.lines.at(-1).rubric > 0;
  const rows = version.lines.flatMap(({ rubric, levels, steps }, n) => {
    const given = attempt.awarded[n];
    if (given == null) return [];
    const top = steps[0][0];
    const quote = attempt.quotes?.[n];
    const starts = several && version.lines[n - 1]?.rubric !== rubric;
    return [starts && el("tr", {}, el("th", { colspan: 3, scope: "rowgroup" }, `Scheme ${rubric + 1}`)),
      el("tr", {}, el("td", {}, worthSign({ correct: given === top, marks: given })),
        el("td", {}, steps.filter(([marks]) => !levels || marks === given).map(([, html]) => rendered(html)),
          quote && el("div", { class: "quote" }, `“${quote}”`),
          attempt.unsure?.includes(n) && el("em", { class: "tag warn" }, attempt.doubt === "quotation" ? "not in the answer" : "doubtful"),
          attempt.point_reasons?.[n] && el("div", { class: "note" }, attempt.point_reasons[n])),
        el("td", { class: "figure" }, `${marksText(given)} of ${marksText(top)}`))];
  });
  return el("table", { class: "rubric" }, head("", version.lines.every(({ levels }) => levels) ? "level" : "criterion", "marks"), el("tbody", {}, rows));
}

function schemeView({ lines }) {
  return lines.map(({ rubric, levels, steps }, n) => [
    lines[n - 1]?.rubric !== rubric && el("h4", {}, `${levels ? "Levels" : "Criteria"}${lines.at(-1).rubric ? ` of scheme ${rubric + 1}` : ""}`),
    ...steps.map(([marks, html]) => el("div", { class: "step" }, el("b", {}, marksText(marks)), rendered(html)))]);
}

// Why the key is in doubt, or else who checked its mark and what that was.
function keyView({ doubt, key_mark, correct, marks, by }) {
  if (doubt) return el("p", {}, el("em", { class: "tag warn" }, "doubtful"), ` ${DOUBTS[doubt]}`);
  if (!key_mark) return null;
  const verb = key_mark.doubt ? "Settled" : key_mark.correct === correct && key_mark.marks === marks ? "Confirmed" : "Overruled";
  return el("p", { class: "note" }, `${verb} by ${by}. The key's own mark was ${worthText(key_mark)}${key_mark.doubt ? ", and doubtful" : ""}: ${key_mark.reason ?? ""}`);
}

// Only the server has a page on which to do it.
function overruleLink(version, attempt, place) {
  const page = document.querySelector("nav a[href='/doubtful']");
  if (!page || version.drawn || !(attempt.by_key || attempt.key_mark)) return null;
  const address = `/doubtful#${new URLSearchParams({ ...place, repeat: attempt.repeat ?? 0 })}`;
  return el("p", { class: "note" }, el("a", { href: address }, attempt.doubt ? "Settle this mark" : "Change this mark"));
}

function attemptView(version, attempt, number, many, place) {
  const state = attempt.status !== "marked" ? attempt.status : attempt.outcome !== "answered" ? `✗ ${attempt.outcome}`
    : version.points ? "" : `${worthSign(attempt)} ${worthText(attempt)}`;
  const facts = [many && `Attempt ${number + 1}`, state, attempt.read && `read as ${attempt.read}`,
    attempt.type_id != null && `type ${attempt.type_id}`, attempt.by && !attempt.key_mark && `marked by ${attempt.by}`].filter(Boolean).join(" · ");
  const text = (title, words, open) => words != null && el("details", open ? { open: "" } : {},
    el("summary", { class: "link" }, title), el("pre", { tabindex: 0 }, words || "(empty)"));
  const figure = (title, image) => el("figure", {}, el("figcaption", { class: "note" }, title), picture(image, title));
  return el("div", { class: "attempt" },
    facts && el("p", {}, el("b", {}, facts)),
    attempt.order && el("p", { class: "note" }, `The options were shuffled, and this attempt has the labels that it was shown. Its ${attempt.order} in the question here.`),
    attempt.error && el("p", {}, attempt.error),
    attempt.reason && el("p", { class: "quiet" }, attempt.reason),
    keyView(attempt),
    text("Reasoning", attempt.reasoning, false),
    text("Reply", attempt.reply, !version.drawn),
    !version.drawn && attempt.image != null && figure("The answer", attempt.image),
    attempt.awarded && attempt.outcome === "answered" && rubricView(version, attempt),
    overruleLink(version, attempt, place),
    version.drawn && attempt.outcome === "answered" &&
      el("div", { class: "side" }, figure("Drawing", attempt.image), figure("Reference", version.reference), scoring(version, attempt)));
}

function versionView(exam, item, version) {
  const sitters = version.runs.map(({ run }) => exam.runs[run]).join(", ");
  const question = el("div", { class: "card" },
    el("p", { class: "note" }, [...item.tags.map(asShown), ...(version.out_of == null ? [] : [`${marksText(version.out_of)} marks`]), ...(item.versions.length > 1 ? [`as sat by ${sitters}`] : [])].join(" · ")),
    version.prompt.map((part) => (typeof part === "string" ? rendered(part) : picture(part, "Figure"))),
    version.instruction != null && [el("h4", {}, "Instruction"), el("pre", { tabindex: 0 }, version.instruction || "(none)")],
    version.key && [el("h4", {}, "Key"), rendered(version.key)],
    version.conditions && [el("h4", {}, "Conditions"), rendered(version.conditions)],
    version.lines && schemeView(version),
    version.students != null && el("p", { class: "note" }, `Right among ${exam.students}: ${percent(version.students)}`),
    version.picked && el("p", { class: "note" },
      `Students picked${version.unreliable ? " (these do not add up)" : ""}: ${version.picked.map(([label, share]) => `${label} ${percent(share)}`).join(", ")}`));
  const runs = version.runs.map(({ run, value, attempts }) => el("div", { class: "card" },
    el("h4", {}, el("b", { class: "pin" }, run + 1), ` ${exam.runs[run]}`,
      version.points && value != null && el("span", { class: "quiet" }, ` · ${version.metric} ${percent(value)}`)),
    attempts.map((attempt, number) => attemptView(version, attempt, number, attempts.length > 1, { run: exam.names[run], id: item.id }))));
  return el("div", { class: version.drawn ? "version drawn" : "version" }, question,
    el("div", { class: "attempts" }, runs, version.types.length > 0 && distribution(exam, version)));
}
