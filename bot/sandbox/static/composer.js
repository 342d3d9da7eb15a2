// Where the visitor writes: the text box, the suggestions, and the choice of thread.

import { el, redraw, setText } from "./dom.js";

export class Composer {
  #form;
  #text;
  #options;

  /** `options` has `id`, `label`, `startLabel`, `onSend(text)` and `onChoose(startNew)`. */
  constructor(form, options) {
    this.#form = form;
    this.#options = options;
    this.#text = form.querySelector("textarea");
    this.#text.id = options.id;
    this.#text.ariaLabel = options.label;
    setText(form.querySelector(".start b"), options.startLabel);

    form.querySelector(".target").addEventListener("change", ({ target }) => {
      options.onChoose(target.value === "new");
    });
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#sendTyped();
    });
    this.#text.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
      event.preventDefault();
      this.#sendTyped();
    });
  }

  /** `excerpt` names the thread that could be continued, if there is one. */
  show({ excerpt, continuing, placeholder, suggestions }) {
    this.#form.querySelector(".continue").hidden = excerpt === undefined;
    setText(this.#form.querySelector(".excerpt"), `“${excerpt ?? ""}”`);
    this.#form.elements.target.value = continuing ? "thread" : "new";
    this.#text.placeholder = placeholder;
    redraw(this.#form.querySelector(".suggestions"), suggestions, () =>
      suggestions.map(({ label, text }) =>
        el("button", { type: "button", title: text, onclick: () => this.#options.onSend(text) }, label)));
  }

  get isEmpty() {
    return this.#text.value.trim() === "";
  }

  focus() {
    this.#text.focus();
  }

  showProblem(problem) {
    setText(this.#form.querySelector(".problem"), problem);
  }

  async #sendTyped() {
    const text = this.#text.value.trim();
    if (!text) return;
    this.#text.value = "";
    const wasSent = await this.#options.onSend(text);
    if (!wasSent) this.#text.value = `${text}\n${this.#text.value}`.trim();
  }
}
