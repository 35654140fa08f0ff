"use strict";
// The marks that the server does not have. The browser keeps each until it is stored, or its marker discards it.

const outboxPrefix = (address, name) => `unsent ${address} ${name.normalize("NFKC").trim().toLowerCase()}\n`;

function outbox(address, name) {
  // An earlier release kept one mark, under the name as it was typed.
  const keys = Object.keys(localStorage).filter((key) => key.startsWith(outboxPrefix(address, name)) || key === `unsent ${address} ${name}`);
  return keys.map((key) => ({ key, ...JSON.parse(localStorage.getItem(key)) }));
}

// `about` names the answer for its marker, should the server refuse the mark.
async function sendSafely(address, body, about = "an answer") {
  if (!body.mark) return send(address, body);
  const key = outboxPrefix(address, body.name) + body.token;
  localStorage.setItem(key, JSON.stringify({ ...body, about }));
  const answer = await send(address, body);
  if (answer.error) localStorage.setItem(key, JSON.stringify({ ...body, about, refused: answer.error }));
  else localStorage.removeItem(key);
  return answer;
}

async function sendAgain(address, { key, about, refused, ...body }) {
  localStorage.removeItem(key);
  return !(await sendSafely(address, body, about)).error;
}

// Sends the marks that an earlier visit could not, and says so if the server took them all.
async function resend(address, name) {
  const unsent = outbox(address, name).filter(({ refused }) => !refused);
  let stored = 0;
  for (const each of unsent) stored += await sendAgain(address, each);
  return stored > 0 && stored === unsent.length ? "Your last mark has now been sent." : "";
}

function markInWords({ correct, type_id, marks, awarded, points, scales, note }) {
  const parts = [
    correct != null && (correct ? "right" : "wrong"), type_id != null && `type ${type_id}`, marks != null && `${marks} marks`,
    awarded && `marks ${awarded.map((each) => each ?? "–").join(", ")}`, points && `points ${points.join("")}`,
    scales?.length && `scales ${scales.join(", ")}`, note && `note “${note}”`,
  ];
  return parts.filter(Boolean).join("; ");
}

// Lists the marks that the server refused. `changed` is called once one has been sent again.
function drawRefused(address, name, changed) {
  const discard = ({ key }) => {
    localStorage.removeItem(key);
    drawRefused(address, name, changed);
  };
  byId("refused").replaceChildren(...outbox(address, name).filter(({ refused }) => refused).map((each) =>
    el("p", { class: "cautions", role: "alert" }, el("b", {}, `Your mark of ${each.about} is not stored. `), `${each.refused} It was: ${markInWords(each.mark)}. `,
      button("Send it again", async () => changed(await sendAgain(address, each))), " ", button("Discard it", () => discard(each)))));
}
