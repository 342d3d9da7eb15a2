// One message: who wrote it, when, and what it says.

import { drawBlocks } from "./blocks.js";
import { clockTime, el } from "./dom.js";
import { mrkdwn } from "./mrkdwn.js";

const AVATAR_TINTS = 6;

export function drawMessage(message, context) {
  const sent = new Date(message.ts * 1000);
  const blocks = message.blocks.length
    ? message.blocks
    : [{ type: "section", text: { type: "mrkdwn", text: message.text } }];
  return [
    avatar(message, context.names),
    el("div", { class: "byline" },
      el("b", {}, context.names[message.user]),
      message.from_bot && el("span", { class: "badge" }, "App"),
      el("time", { datetime: sent.toISOString() }, clockTime(sent)),
      message.edited && el("span", {}, "(edited)"),
      message.only_for && el("span", { class: "only-you" }, "Only visible to you")),
    el("div", { class: "blocks" }, drawBlocks(blocks, context)),
  ];
}

/** A message in a line of plain words. As in Slack's notifications, `text` stands for the blocks. */
export function gist(message, names) {
  const drawn = message.text ? mrkdwn(message.text, names) : drawBlocks(message.blocks, { names });
  return el("div", {}, drawn).textContent.replace(/\s+/g, " ").trim();
}

function avatar({ user, from_bot }, names) {
  if (from_bot) return el("img", { class: "avatar", src: "/demo/static/baton.svg", alt: "" });
  const initials = names[user].split(" ", 2).map(([first]) => first);
  const tint = Object.keys(names).indexOf(user) % AVATAR_TINTS;
  return el("span", { class: `avatar tint-${tint}`, "aria-hidden": "true" }, initials);
}
