// Behind the scenes: each turn's path through the graph, the shop's money and the two switches.

import { el, redraw, setText } from "./dom.js";
import { get, pause, post } from "./server.js";
import { stamp, today } from "./time.js";

const REFRESH_MS = 700;
const TURNS_SHOWN = 30;

const byId = (id) => document.getElementById(id);
const problem = document.querySelector("#backstage .problem");
let view = null;
let customer = null;
// A view that was asked for before a switch had settled would flick it back.
let switchesMoving = 0;
let switchMoves = 0;

/** `onHeld` is given the tickets that a person has taken over. */
export async function watchBackstage(onHeld) {
  for (const id of ["break-shop", "kill-worker"]) byId(id).addEventListener("change", flip);
  for (;;) {
    await refresh();
    onHeld(view?.held ?? []);
    await pause(REFRESH_MS);
  }
}

/** List this person's orders first. */
export function attendTo(person) {
  customer = person;
  if (view) drawOrders();
}

async function flip({ target }) {
  switchesMoving += 1;
  setText(problem, "");
  await post(target.id, { on: target.checked }).catch((error) => {
    target.checked = !target.checked;
    setText(problem, error.message);
  });
  switchesMoving -= 1;
  switchMoves += 1;
  await refresh();
}

async function refresh() {
  const movesBefore = switchMoves;
  const fresh = await get("backstage").catch(() => null);
  byId("backstage").classList.toggle("stale", !fresh);
  if (!fresh) return;
  view = fresh;
  if (!switchesMoving && switchMoves === movesBefore) drawSwitches();
  drawTurns();
  drawChanges();
  drawIssues();
  drawPayments();
  drawOrders();
}

function drawSwitches() {
  byId("break-shop").checked = view.shop_broken;
  byId("kill-worker").checked = !view.worker_running;
  setText(byId("shop-state"), view.shop_broken ? "Every call to it fails" : `The ${view.system} is answering`);
  setText(byId("worker-state"), view.worker_running ? "The worker is running" : "Messages wait until it is back");
}

function drawTurns() {
  const turns = view.turns.slice(0, TURNS_SHOWN);
  redraw(byId("turns"), turns, () =>
    turns.length ? turns.map(drawTurn) : el("li", { class: "nothing" }, "Each message’s path through the graph will appear here."));
}

function drawTurn({ ticket, said, graph, path, outcome }) {
  return el("li", { class: `turn ${graph}` },
    el("p", { class: "said", title: said }, el("b", {}, ticket), " ", said),
    el("ol", { class: "path", "aria-label": `Path through the ${graph} graph` },
      path.map((node) => el("li", {}, el("span", { "data-node": node }, node)))),
    el("p", { class: "outcome" }, outcome));
}

function drawChanges() {
  for (const name of document.querySelectorAll(".system")) setText(name, view.system);
  byId("shop").hidden = view.system !== "shop";
  byId("records").hidden = view.system === "shop";
  const drawChange = ({ what, whose, at }) =>
    el("li", {}, el("b", {}, what), el("small", {}, `${whose} · `, el("time", { datetime: at }, stamp(new Date(at)))));
  redraw(byId("changes"), [view.changes, today()], () =>
    view.changes.length ? view.changes.map(drawChange) : el("li", { class: "nothing" }, "Nothing has been changed yet."));
}

function drawIssues() {
  byId("tracker").hidden = !view.issues;
  const closing = (number, fixed, label) => {
    const onclick = () => post("close-issue", { number, fixed }).then(refresh, (error) => setText(problem, error.message));
    return el("button", { type: "button", onclick }, label);
  };
  const drawIssue = ({ number, title, state }) =>
    el("li", {}, el("span", {}, el("b", {}, `#${number}`), ` ${title}`),
      state === "open"
        ? el("div", {}, closing(number, true, "Close as fixed"), closing(number, false, "Not planned"))
        : el("small", {}, state));
  redraw(byId("issues"), view.issues, () =>
    view.issues?.length ? view.issues.map(drawIssue) : el("li", { class: "nothing" }, "Report a bug, and then file it from its card."));
}

function drawPayments() {
  setText(byId("paid-total"), view.paid_total);
  const newestFirst = view.payments.toSorted((a, b) => new Date(b.at) - new Date(a.at));
  redraw(byId("payments"), [newestFirst, today()], () =>
    newestFirst.map(({ order, kind, amount, at }) =>
      el("li", {},
        el("span", {}, `Order ${order}, ${kind} `, el("time", { datetime: at }, stamp(new Date(at)))),
        el("b", {}, amount))));
}

function drawOrders() {
  const isOwn = (order) => [customer?.id, customer?.name, customer?.email].includes(order.customer);
  const orders = view.orders.toSorted((a, b) => isOwn(b) - isOwn(a));
  redraw(byId("orders"), orders, () =>
    orders.map(({ id, customer: owner, items, status, address, total, refunded }) =>
      el("li", { "data-order": id },
        el("span", { title: items }, el("b", {}, id), " · ", items),
        el("span", {}, total),
        el("small", {}, `${owner} · ${status}`),
        /[1-9]/.test(refunded) && el("small", { class: "refunded" }, `${refunded} back`),
        address && el("small", { class: "address" }, address))));
}
