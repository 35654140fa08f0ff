"use strict";
const byId = (id) => document.getElementById(id);
const kbd = (key) => el("kbd", {}, key);
const typing = ({ target }) => target.matches("input:not([type=checkbox]), textarea, select");

function tell(message, trouble = false) {
  byId("status").textContent = message;
  byId("status").className = trouble ? "cautions" : "note";
}

function button(label, press, attributes = {}) {
  const node = el("button", { type: "button", ...attributes }, label);
  node.addEventListener("click", press);
  return node;
}

// Tries until the server answers, so that a restart loses nothing. Every request is safe to send twice.
async function send(address, body) {
  for (;;) {
    let trouble = "The server is not answering.";
    try {
      const response = await fetch(address, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
      const json = response.headers.get("Content-Type")?.includes("json");
      const answer = json ? await response.json() : { error: await response.text() };
      if (response.status < 500 && response.status !== 401) return answer;
      trouble = answer.error;
    } catch {}
    tell(`${trouble} Nothing is lost: this page keeps trying.`, true);
    await new Promise((resume) => setTimeout(resume, 700));
  }
}

// `start` gets the name, and returns whether the server took it.
function askName(start) {
  const [form, who] = [byId("welcome"), byId("who")];
  const show = () => {
    byId("work").replaceChildren();
    [form.hidden, who.hidden] = [false, true];
    form.elements.name.select();
    form.elements.name.focus();
  };
  const begin = async (name) => {
    form.hidden = true;
    if (!(await start(name))) return show();
    sessionStorage.setItem("name", name);
    Object.assign(who, { hidden: false, textContent: name });
  };
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    begin(form.elements.name.value);
  });
  who.addEventListener("click", show);
  if (sessionStorage.getItem("name")) begin(sessionStorage.getItem("name"));
  else show();
}

function zoom(image) {
  const dialog = byId("zoom");
  Object.assign(dialog.querySelector("img"), { src: image.src, alt: image.alt, className: "" });
  dialog.querySelector(".note").textContent = `${image.alt}. Z: the next image. + or a click: larger. Arrows: move.`;
  if (!dialog.open) dialog.showModal();
  dialog.querySelector(".pane").focus();
}

function zoomNext() {
  const all = [...byId("work").querySelectorAll(".picture img")];
  const now = byId("zoom").open ? all.findIndex((image) => image.alt === byId("zoom").querySelector("img").alt) : -1;
  if (now + 1 < all.length) zoom(all[now + 1]);
  else byId("zoom").close();
}

function picture(address, description) {
  if (!address) return el("p", { class: "note" }, `${description}: there is no image.`);
  const image = el("img", { alt: description, src: address });
  return button(image, () => zoom(image), { class: "picture" });
}

const enlarge = () => byId("zoom").querySelector("img").classList.toggle("large");
byId("zoom").querySelector(".pane").tabIndex = 0;
byId("zoom").querySelector("img").addEventListener("click", enlarge);

// Calls `pressed` with each plain key that is not meant for a text box, a link or the enlarged image.
function onKey(pressed) {
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || typing(event)) return;
    const key = event.key.length === 1 ? event.key.normalize("NFKC").toLowerCase() : event.key;
    if (key === "z") return zoomNext();
    if (byId("zoom").open) return "+=-".includes(key) && enlarge();
    if (["Enter", " "].includes(key) && event.target.matches("a, button, summary, input")) return;
    // A key that is held down would mark one answer after another.
    if (event.repeat && !key.startsWith("Arrow")) return;
    if (pressed(key)) event.preventDefault();
  });
}
