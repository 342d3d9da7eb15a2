// Block Kit, drawn as nodes. `context` holds `names`, and `onPress` where buttons work.

import { el } from "./dom.js";
import { link, mrkdwn, plainText } from "./mrkdwn.js";

export function drawBlocks(blocks, context) {
  return blocks.map((block) => BLOCKS[block.type](block, context));
}

export function drawText(text, context) {
  return text.type === "mrkdwn" ? mrkdwn(text.text, context.names, text) : plainText(text.text, text);
}

const BLOCKS = {
  header: (block, context) => el("h3", { class: "header" }, drawText(block.text, context)),
  divider: () => el("hr"),
  section: (block, context) =>
    el("div", { class: "section" },
      block.accessory && button(block.accessory, context),
      block.text && prose(block.text, context),
      block.fields && el("div", { class: "fields" }, block.fields.map((field) => prose(field, context)))),
  context: (block, context) =>
    el("div", { class: "context" }, block.elements.map((element) => prose(element, context))),
  actions: (block, context) =>
    el("div", { class: "actions" }, block.elements.map((element) => button(element, context))),
  markdown: (block, context) => prose({ type: "mrkdwn", text: fromMarkdown(block.text) }, context),
  input,
};

function prose(text, context) {
  return el("div", { class: "prose" }, drawText(text, context));
}

function fromMarkdown(text) {
  return text.replace(/\*\*(.+?)\*\*/g, "*$1*").replace(/\[([^\]]+)\]\((\S+?)\)/g, "<$2|$1>");
}

function button(element, context) {
  const label = drawText(element.text, context);
  const asLink = element.url && link(element.url, label);
  const node = asLink instanceof Element ? asLink : el("button", { type: "button" }, label);
  node.className = `button ${element.style ?? ""}`;
  node.dataset.action = element.action_id ?? "";
  node.addEventListener("click", async () => {
    // Not `disabled`, which would take the keyboard's focus away.
    if (node.ariaDisabled === "true") return;
    if (element.confirm && !confirm(plainText(element.confirm.text.text))) return;
    node.ariaDisabled = "true";
    await context.onPress?.(element);
    node.ariaDisabled = null;
  });
  return node;
}

let inputsDrawn = 0;

function input({ block_id, element, label, hint, optional }, context) {
  const id = `input-${++inputsDrawn}`;
  const field = el(element.multiline ? "textarea" : "input", {
    id,
    "data-block": block_id,
    "aria-describedby": `${id}-hint ${id}-problem`,
    "aria-required": String(!optional),
    autocomplete: "off",
    placeholder: element.placeholder && drawText(element.placeholder, context),
    rows: element.multiline && 5,
  });
  field.value = element.initial_value ?? "";
  return el("div", { class: "input" },
    el("label", { for: id }, drawText(label, context), optional && el("small", {}, " (optional)")),
    field,
    el("p", { id: `${id}-problem`, class: "problem", role: "alert" }),
    el("p", { id: `${id}-hint`, class: "hint" }, hint && drawText(hint, context)));
}
