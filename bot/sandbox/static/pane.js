// One side of the desk: who you are there, the channel you are in and the thread you follow.

import { Composer } from "./composer.js";
import { el, redraw, setText } from "./dom.js";
import { Feed } from "./feed.js";
import { gist } from "./message.js";
import { post } from "./server.js";

const SLASH_COMMAND = /^\/[\w-]+(\s|$)/;

export class Pane {
  #side;
  #node;
  #feed;
  #composer;
  #state;
  #userId;
  #inDirectMessage = false;
  #targets = new Map();
  #lastSend = Promise.resolve();

  /** `side` is one of those in sides.js. */
  constructor(side, onPersonChange) {
    this.#side = side;
    this.#userId = sessionStorage.getItem(side.id);
    this.#node = document.getElementById(side.id);
    this.#node.append(document.getElementById("pane").content.cloneNode(true));
    setText(this.#find(".welcome strong"), side.welcome);
    setText(this.#find(".welcome p"), side.advice);
    this.#feed = new Feed(this.#find(".feed"), {
      holdsCards: side.holdsCards,
      onPress: (message, button) => this.#press(message, button),
      onReply: (ts) => {
        this.#follow(ts);
        this.#composer.focus();
      },
    });
    this.#composer = new Composer(this.#find(".composer"), {
      id: `${side.id}-text`,
      label: side.composerLabel,
      startLabel: side.startLabel,
      onSend: (text) => this.#send(text),
      onChoose: (startNew) => {
        this.#target.startNew = startNew;
        this.#draw();
        this.#feed.revealThread(this.#followed);
      },
    });
    this.#find("select").addEventListener("change", ({ target }) => {
      this.#userId = target.value;
      sessionStorage.setItem(side.id, target.value);
      this.#draw();
      onPersonChange();
    });
  }

  get person() {
    const people = Object.values(this.#side.people(this.#state)).flat();
    return people.find(({ id }) => id === this.#userId) ?? people[0];
  }

  show(state) {
    if (this.#state && this.#newestCard(state) !== this.#newestCard(this.#state)) {
      // A new card takes the composer with it, but never a sentence meant for another thread.
      if (this.#composer.isEmpty) this.#targets.clear();
      else Object.assign(this.#target, { ts: this.#candidate?.root.ts, startNew: !this.#followed });
    }
    // A thread can vanish: deleted, or forgotten by a server that started afresh.
    const chosenWasThere = this.#state && this.#candidate?.root.ts === this.#target.ts;
    this.#state = state;
    if (chosenWasThere && this.#candidate?.root.ts !== this.#target.ts) delete this.#target.ts;
    this.#draw();
  }

  clearProblem() {
    this.#composer.showProblem("");
  }

  /** Go to a thread and highlight it, if its channel is on this side. */
  jumpTo(channel, ts) {
    const people = Object.values(this.#side.people(this.#state)).flat();
    const owner = this.#side.hasDirectMessages && people.find(({ dm }) => dm === channel);
    if (!owner && channel !== this.#side.channel(this.#state)) return;
    this.#inDirectMessage = Boolean(owner);
    if (owner) this.#userId = owner.id;
    if (this.#isStaff) this.#follow(ts);
    this.#draw();
    this.#feed.highlight(ts);
  }

  get #channel() {
    return this.#inDirectMessage ? this.person.dm : this.#side.channel(this.#state);
  }

  get #viewKey() {
    return `${this.person.id} ${this.#channel}`;
  }

  get #isStaff() {
    return this.#state.staff.includes(this.person);
  }

  get #threads() {
    const isVisible = ({ only_for }) => !only_for || only_for === this.person.id;
    return this.#state.threads[this.#channel]
      .filter(({ root }) => isVisible(root))
      .map(({ root, replies }) => ({ root, replies: replies.filter(isVisible) }));
  }

  /** Where this person has chosen to write in this channel. */
  get #target() {
    if (!this.#targets.has(this.#viewKey)) this.#targets.set(this.#viewKey, { startNew: false });
    return this.#targets.get(this.#viewKey);
  }

  /** The thread on offer: the one chosen, or else the latest that concerns this person. */
  get #candidate() {
    const open = this.#threads.filter(({ root }) => !root.only_for);
    const chosen = open.find(({ root }) => root.ts === this.#target.ts);
    return chosen ?? open.findLast(({ root }) => this.#isStaff || root.user === this.person.id);
  }

  get #followed() {
    return this.#target.startNew ? undefined : this.#candidate?.root.ts;
  }

  #newestCard(state) {
    const threads = this.#side.holdsCards ? state.threads[this.#side.channel(state)] : [];
    return threads.findLast(({ root }) => root.from_bot && !root.only_for)?.root.ts;
  }

  #follow(ts) {
    Object.assign(this.#target, { ts, startNew: false });
    this.#draw();
  }

  #draw() {
    const { names } = this.#state;
    const [person, candidate, followed] = [this.person, this.#candidate, this.#followed];
    this.#drawHeader();
    this.#composer.show({
      excerpt: candidate && gist(candidate.root, names),
      continuing: Boolean(followed),
      placeholder: this.#side.placeholder(person.name.split(" ")[0], Boolean(followed)),
      // What staff are prompted to say is meant for a card's thread, not for customers' eyes.
      suggestions: this.#isStaff === this.#side.holdsCards ? person.suggestions : [],
    });
    this.#feed.show({ key: this.#viewKey, threads: this.#threads, names, followed });
  }

  #drawHeader() {
    const groups = this.#side.people(this.#state);
    redraw(this.#find("select"), groups, () =>
      Object.entries(groups).map(([label, people]) =>
        el("optgroup", { label }, people.map(({ id, name }) => el("option", { value: id }, name)))));
    this.#find("select").value = this.person.id;
    setText(this.#find(".note"), this.person.note);

    const name = `# ${this.#state.names[this.#side.channel(this.#state)]}`;
    const tab = (label, isDirect) => {
      const onclick = () => {
        this.#inDirectMessage = isDirect;
        this.#draw();
      };
      return el("button", { type: "button", onclick }, label);
    };
    redraw(this.#find(".channels"), name, () =>
      this.#side.hasDirectMessages ? [tab(name, false), tab("Direct message", true)] : el("span", {}, name));
    this.#node.querySelectorAll(".channels button").forEach((button, place) => {
      button.ariaPressed = String(Boolean(place) === this.#inDirectMessage);
    });
  }

  /** Sends take turns, so that a quick second line joins the thread that the first one starts. */
  #send(text) {
    const [target, followed] = [this.#target, this.#followed];
    const typed = { user: this.person.id, channel: this.#channel, text };
    const deliver = async () => {
      if (SLASH_COMMAND.test(text)) return post("command", typed);
      const thread_ts = target.startNew ? undefined : (target.ts ?? followed);
      const sent = await post("say", { ...typed, thread_ts });
      if (!thread_ts) Object.assign(target, { ts: sent.thread_ts, startNew: false });
      return this.#draw();
    };
    this.#lastSend = this.#lastSend.then(() => this.#attempt(deliver));
    return this.#lastSend;
  }

  #press({ channel, ts, thread_ts, only_for }, { action_id, value }) {
    if (this.#side.holdsCards && !only_for) this.#follow(thread_ts ?? ts);
    return this.#attempt(() => post("click", { user: this.person.id, channel, ts, action_id, value }));
  }

  async #attempt(action) {
    this.clearProblem();
    try {
      await action();
      return true;
    } catch (error) {
      this.#composer.showProblem(error.message);
      return false;
    }
  }

  #find(selector) {
    return this.#node.querySelector(selector);
  }
}
