"use strict";
// The part of the review form in which a draft's pictures are attached, moved and removed.

function base64Of(file) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    // A file that cannot be read is sent empty, and the server then names it.
    reader.onloadend = () => resolve(reader.result?.split(",")[1] ?? "");
    reader.readAsDataURL(file);
  });
}

// What is chosen here waits until the next save of any kind, which `save` asks for.
class DraftFigures {
  constructor(save) {
    this.save = save;
    this.node = el("div", {});
    this.waiting = new Map();
  }

  // Gives `store` each change in turn, and returns whether all were stored. One that is refused stays chosen.
  async storeAll(store) {
    for (const [source, chosen] of this.waiting) {
      const { file, ...change } = chosen;
      this.waiting.delete(source);
      if (await store(file ? { ...change, upload: await base64Of(file) } : change)) source.value = "";
      else {
        if (!this.waiting.has(source)) this.waiting.set(source, chosen);
        return false;
      }
    }
    return true;
  }

  menu(title, choices, changeFor) {
    const list = el("select", { "aria-label": title }, el("option", { value: "" }, `${title}…`), choices.map((choice) => el("option", {}, choice)));
    const go = button("Do it", this.save, { "aria-label": `${title}: do it`, hidden: "" });
    list.addEventListener("change", () => {
      go.hidden = !list.value;
      if (list.value) this.waiting.set(list, changeFor(list.value));
      else this.waiting.delete(list);
    });
    return [list, go];
  }

  now(source, change) {
    this.waiting.set(source, change);
    this.save();
  }

  draw({ item, items, pictures }) {
    if (this.waiting.size > 0) return;
    const others = items.map(({ id }) => id).filter((id) => id !== item.id);
    const [action, title] = item.fields.points.length > 0 ? ["reference", "Replace the reference"] : ["attach", "Attach a picture"];
    const upload = el("input", { type: "file", accept: "image/*", "aria-label": `${title} from a file` });
    upload.addEventListener("change", () => {
      const [file] = upload.files;
      if (file) this.now(upload, { action, path: file.name, file });
      else this.waiting.delete(upload);
    });
    const attached = item.figures.map(([path, address, isReference]) => el("div", { class: "attached" }, el("img", { src: address, alt: "" }), el("span", { class: "clip" }, path),
      !isReference && [this.menu("Move to", others, (to) => ({ action: "move", path, to })), button("Remove", ({ target }) => this.now(target, { action: "remove", path }))]));
    this.node.replaceChildren(el("h4", {}, "Figures"), ...attached, el("div", { class: "attached" }, this.menu(title, pictures, (path) => ({ action, path })), upload));
  }
}
