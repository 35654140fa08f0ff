"use strict";
// The fields of a marking form, and how a mark is made from their values and back.
const YES_NO = [[1, "yes"], [0, "no"]];

const marksHint = (marks) => `${marksText(marks)} ${marks === 1 ? "mark" : "marks"}`;

function lineField({ rubric, levels, partial, steps }, n, lines) {
  const [top, html] = steps[0];
  const heading = lines.at(-1).rubric > 0 && lines[n - 1]?.rubric !== rubric && `Scheme ${rubric + 1}`;
  const common = { rubric, top, heading };
  if (levels) return { ...common, label: "Level", levels: steps, lowest: 0 };
  if (partial) return { ...common, label: `Criterion ${n + 1}`, html, hint: `Up to ${marksHint(top)}`, lowest: 0 };
  return { ...common, label: `Criterion ${n + 1}`, html, hint: marksHint(top), choices: YES_NO };
}

// A field has `choices`, or `types`, or else takes a number of marks from `lowest` to `top`.
function fieldsOf(script) {
  if (script.points) {
    return [
      ...script.points.map(({ question, weight }) => ({ label: question, hint: `weight ${weight.toFixed(2)}`, choices: YES_NO })),
      ...script.scales.map(({ label, hint, top }) => ({ label, hint, choices: Array.from({ length: top + 1 }, (_, n) => [n, String(n)]) })),
    ];
  }
  if (script.lines) return script.lines.map(lineField);
  if (script.types.length) return [{ types: script.types }];
  if (script.takes_total) return [{ label: "Marks", hint: `Out of ${marksText(script.out_of)}`, top: script.out_of, lowest: script.lowest }];
  return [{ label: "Does the answer earn the mark?", choices: YES_NO }];
}

function valuesOf(script, mark) {
  if (script.points) return [...mark.points, ...mark.scales];
  if (script.lines) {
    return fieldsOf(script).map(({ choices }, n) => {
      const marks = mark.awarded?.[n] ?? null;
      return choices && marks != null ? Number(marks > 0) : marks;
    });
  }
  if (script.types.length) return [mark.type_id];
  return [script.takes_total ? mark.marks : Number(mark.correct)];
}

function markOf(script, values) {
  if (script.points) return { points: values.slice(0, script.points.length), scales: values.slice(script.points.length) };
  if (script.lines) return { awarded: fieldsOf(script).map(({ choices, top }, n) => (choices && values[n] != null ? values[n] * top : values[n])) };
  if (script.types.length) return { type_id: values[0] };
  return script.takes_total ? { marks: values[0] } : { correct: values[0] === 1 };
}

// The first field that still needs a value, or -1. An alternative scheme that is not begun needs none.
function firstGap(script, values) {
  const fields = fieldsOf(script);
  const begun = new Set(fields.filter((_, n) => values[n] != null).map(({ rubric }) => rubric));
  return fields.findIndex(({ rubric }, n) => values[n] == null && (begun.size === 0 || begun.has(rubric)));
}

// The marks that typed text gives a field, or null if it cannot have them.
function amountIn(field, typed) {
  const text = typed.normalize("NFKC").trim().replace(",", ".");
  if (!/^-?(\d+\.?\d*|\.\d+)$/.test(text)) return null;
  const marks = Number(text);
  if (field.levels) return field.levels.find(([level]) => marksText(level) === marksText(marks))?.[0] ?? null;
  return marks >= field.lowest - 0.001 && marks <= field.top + 0.001 ? marks : null;
}
