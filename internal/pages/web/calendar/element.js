import { addMonths, monthOf } from "../dates.js";
import { html, present } from "../dom.js";
import { describeRewards } from "./amounts.js";
import { campaignsCard } from "./campaigns.js";
import { dayName, makeUpDialog } from "./confirm.js";
import { icon } from "./icons.js";
import { messagesFor } from "./messages.js";
import { CalendarModel } from "./model.js";
import { dateAfterKey, monthCard } from "./month.js";
import { morphChildren } from "./morph.js";
import { failureState, loadingState, noTokenState, staleBanner } from "./states.js";
import { streakCard } from "./streak.js";
import { walletCard } from "./wallet.js";
import { yearCard } from "./year.js";
import themeSheet from "./theme.css" with { type: "css" };
import cardsSheet from "./cards.css" with { type: "css" };
import daysSheet from "./days.css" with { type: "css" };
/** @import { DayPayload, UserError } from "../../types/api.js" */
/** @import { MakeUpQuestion } from "./confirm.js" */

const weekdayNames = ["sunday", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday"];
const toastMs = 6_000;

/** `<streak-calendar endpoint token>`: a whole sign-in page. docs/frontend.md lists its attributes and events. */
export class StreakCalendar extends HTMLElement {
  static observedAttributes = ["endpoint", "token", "user", "week-start", "lang"];

  #root = this.attachShadow({ mode: "open" });
  #banner = html("div");
  #content = html("div", { class: "content" });
  #toast = html("div", { class: "toasts", role: "status" });
  #dialog = html("dialog", { part: "dialog", "aria-labelledby": "dialog-title", "aria-describedby": "dialog-detail" });
  #frame = html("div", { class: "frame", role: "group" }, this.#banner, this.#content, this.#toast, this.#dialog);

  #token = "";
  /** @type {CalendarModel | null} */
  #model = null;
  #restartQueued = false;
  /** @type {string | null} */
  #cursor = null;
  /** @type {MakeUpQuestion | null} */
  #question = null;
  #toastTimer = 0;

  constructor() {
    super();
    this.#root.adoptedStyleSheets = [themeSheet, cardsSheet, daysSheet];
    this.#root.append(this.#frame);
    this.#frame.addEventListener("click", (event) => this.#onClick(event));
    this.#frame.addEventListener("keydown", (event) => this.#onKey(event));
    this.#dialog.addEventListener("close", () => {
      if (!this.#dialog.open) this.#question = null;
    });
  }

  /** Set as a property, the token stays out of the document. */
  get token() {
    return this.#token;
  }

  set token(token) {
    const next = (token ?? "").trim();
    if (next === this.#token) return;
    this.#token = next;
    this.#queueRestart();
  }

  /** Reads everything again, for a host page that has changed the user's data itself. */
  async refresh() {
    await this.#model?.refresh();
  }

  connectedCallback() {
    // A token set before this class was defined is a plain property that hides the accessor.
    if (Object.hasOwn(this, "token")) {
      const early = this.token;
      Reflect.deleteProperty(this, "token");
      this.token = early;
    }
    document.addEventListener("visibilitychange", this.#onVisibility);
    this.#queueRestart();
  }

  disconnectedCallback() {
    document.removeEventListener("visibilitychange", this.#onVisibility);
    this.#queueRestart();
  }

  /** @param {string} name @param {string | null} before @param {string | null} value */
  attributeChangedCallback(name, before, value) {
    if (value === before) return;
    if (name === "token") this.token = value ?? "";
    else if (name === "lang") this.#draw();
    else this.#queueRestart();
  }

  get #text() {
    return messagesFor(this.closest("[lang]")?.getAttribute("lang") || navigator.language);
  }

  /** Timers stop while a device sleeps, and the user may have signed in elsewhere meanwhile. */
  #onVisibility = () => {
    if (!document.hidden) void this.refresh();
  };

  /** Attributes arrive one by one; waiting for them all makes one request of it. */
  #queueRestart() {
    if (this.#restartQueued) return;
    this.#restartQueued = true;
    queueMicrotask(() => {
      this.#restartQueued = false;
      this.#restart();
    });
  }

  #restart() {
    this.#model?.close();
    this.#model = this.isConnected && this.#token ? this.#newModel() : null;
    this.#cursor = null;
    this.#dialog.close();
    this.#toast.replaceChildren();
    this.#draw();
    void this.refresh();
  }

  #newModel() {
    const weekStart = weekdayNames.indexOf(this.getAttribute("week-start")?.toLowerCase() ?? "");
    return new CalendarModel({
      endpoint: this.getAttribute("endpoint") || new URL("graphql", import.meta.url).href,
      token: this.#token,
      userId: this.getAttribute("user") || null,
      weekStart: weekStart < 0 ? 1 : weekStart,
    }, {
      changed: () => this.#draw(),
      loaded: (user, exchange) => this.#emit("streak-load", { user, ...exchange }),
      failed: ({ code, message }) => this.#emit("streak-error", { code, message }),
    });
  }

  /** @param {string} type @param {object} detail */
  #emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail: structuredClone(detail), bubbles: true, composed: true }));
  }

  #draw() {
    const text = this.#text;
    const model = this.#model;
    const failure = model?.failure;
    const page = failure?.code === "UNAUTHENTICATED" ? null : model?.page;
    this.#frame.lang = text.locale;
    this.#frame.setAttribute("aria-label", text.label);
    morphChildren(this.#banner, page && failure ? [staleBanner(failure, text)] : []);

    if (!model || !page) {
      this.#dialog.close();
      const waiting = this.#token ? loadingState(text) : noTokenState(text);
      return morphChildren(this.#content, [failure ? failureState(failure, text) : waiting]);
    }
    const { readOnly, weekStart, writing } = model;
    const side = present([campaignsCard(page, text), walletCard(page, text)]);
    morphChildren(this.#content, [
      streakCard(page, { readOnly, writing: writing && !this.#question }, text),
      html("div", { class: "columns", "data-beside": side.length }, monthCard(page, { readOnly, weekStart, cursor: this.#cursor }, text), side),
      yearCard(model.year, page.today, weekStart, text),
    ]);
    if (this.#question) morphChildren(this.#dialog, makeUpDialog(this.#question, page.wallet.makeUpCards, writing, text));
  }

  /** @param {MouseEvent} event */
  #onClick({ target }) {
    const button = target instanceof Element ? target.closest("button") : null;
    const date = button?.dataset.date;
    if (date) this.#moveCursor(date);
    switch (button?.dataset.action) {
      case "sign-in":
        return this.#signIn();
      case "make-up":
        return date && this.#askToMakeUp(date);
      case "confirm":
        return this.#makeUp();
      case "dismiss":
        return this.#dialog.close();
      case "previous-month":
        return this.#model?.showMonth((shown) => addMonths(shown, -1));
      case "next-month":
        return this.#model?.showMonth((shown) => addMonths(shown, 1));
      case "older":
        return this.#showOlderEntries();
      case "retry":
        return this.refresh();
    }
  }

  /** @param {KeyboardEvent} event */
  async #onKey(event) {
    const model = this.#model;
    const from = event.target instanceof HTMLElement ? event.target.dataset.date : undefined;
    if (!model || !from || event.altKey || event.ctrlKey || event.metaKey) return;
    const months = { PageUp: -1, PageDown: 1 }[event.key];
    const to = months ? `${addMonths(monthOf(from), months)}-01` : dateAfterKey(event.key, from, model.weekStart);
    if (to === null) return;
    event.preventDefault();
    if (monthOf(to) !== monthOf(from)) await model.showMonth(() => monthOf(to));
    this.#moveCursor(to);
  }

  /** @param {string} date */
  #moveCursor(date) {
    if (monthOf(date) !== this.#model?.page?.month.month) return;
    this.#cursor = date;
    this.#draw();
    this.#focus(`[data-date="${date}"]`);
  }

  /** @param {string} selector */
  #focus(selector) {
    const element = this.#root.querySelector(selector);
    if (element instanceof HTMLElement) element.focus();
  }

  async #showOlderEntries() {
    const shown = this.#root.querySelectorAll(".ledger li").length;
    await this.#model?.showOlderEntries();
    this.#root.querySelectorAll(".ledger li")[shown]?.scrollIntoView({ block: "nearest" });
    // The button goes with the last page, and would take the focus with it.
    if (!this.#root.activeElement) this.#focus(".ledger ol");
  }

  async #signIn() {
    const model = this.#model;
    if (!model?.page || model.writing) return;
    const date = model.page.today;
    const payload = await model.signIn(date);
    if (model !== this.#model) return;
    const refusal = this.#refusalIn(payload);
    if (refusal !== null) this.#say(refusal, "alert");
    else if (payload) this.#celebrate("streak-signin", date, this.#text.signedIn, payload);
  }

  /** @param {string} date */
  #askToMakeUp(date) {
    this.#question = { date, refusal: null };
    this.#draw();
    this.#dialog.showModal();
  }

  async #makeUp() {
    const model = this.#model;
    const question = this.#question;
    if (!model || !question) return;
    const payload = await model.makeUp(question.date);
    if (model !== this.#model) return;
    question.refusal = this.#refusalIn(payload);
    const stillAsked = question === this.#question;

    if (payload && question.refusal === null) {
      if (stillAsked) this.#dialog.close();
      this.#celebrate("streak-makeup", question.date, this.#text.madeUp(dayName(question.date, this.#text)), payload);
    } else if (stillAsked) {
      question.unconfirmed = !payload;
      this.#draw();
      this.#focus("[data-action=dismiss]");
    } else if (question.refusal !== null) {
      this.#say(question.refusal, "alert");
    }
  }

  /** @param {{ userErrors: UserError[] } | undefined} payload @returns {string | null} null for a success */
  #refusalIn(payload) {
    if (!payload) return this.#text.notConfirmed;
    const error = payload.userErrors[0];
    return error ? (this.#text.refusals[error.code] ?? error.message) : null;
  }

  /** @param {string} type @param {string} date @param {string} headline @param {DayPayload} payload */
  #celebrate(type, date, headline, { alreadySigned, rewards, user }) {
    const text = this.#text;
    if (alreadySigned) return this.#say(text.alreadySigned, "check");
    const earned = describeRewards(rewards, text);
    this.#say(earned ? text.earned(headline, earned) : headline, "check");
    if (!matchMedia("(prefers-reduced-motion: reduce)").matches) {
      this.#root.querySelector(".flame")?.animate({ scale: [1, 1.3, 0.95, 1] }, { duration: 600, easing: "ease-out" });
    }
    this.#emit(type, { date, rewards, user });
  }

  /** @param {string} message @param {"check" | "alert"} mark */
  #say(message, mark) {
    this.#toast.replaceChildren(html("p", { class: "toast", part: "toast" }, icon(mark), message));
    clearTimeout(this.#toastTimer);
    this.#toastTimer = setTimeout(() => this.#toast.replaceChildren(), toastMs);
  }
}

if (!customElements.get("streak-calendar")) customElements.define("streak-calendar", StreakCalendar);
