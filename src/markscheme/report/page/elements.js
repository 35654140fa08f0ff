"use strict";
// Replies and reasons are only ever set as text. HTML comes solely from markup.py, which escapes what it is given.

function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat(2).filter((child) => child || child === 0));
  if (/[ぁ-ヶ]/.test(children.filter((child) => typeof child === "string").join(""))) node.lang = "ja";
  return node;
}

function rendered(html, tag = "div") {
  const node = el(tag, { class: "prose" });
  node.innerHTML = html;
  if (/[ぁ-ヶ]/.test(html)) node.lang = "ja";
  return node;
}

const DOUBTS = {
  reading: "The key is not sure what was answered.",
  meaning: "The key is not sure whether the answer means the same as its own.",
  quotation: "The judge quotes words that are not in the answer.",
};

const marksText = (marks) => String(Math.round(marks * 1000) / 1000);

// A mark in a few words: "right", "wrong" or "2 of 3 marks".
const worthText = ({ correct, marks, out_of }) => (marks == null ? (correct ? "right" : "wrong") : `${marksText(marks)} of ${marksText(out_of)} ${out_of === 1 ? "mark" : "marks"}`);
const worthSign = ({ correct, marks }) => (correct ? "✓" : marks > 0 ? "◐" : "✗");
