import { firstDate, monthOf, startOfWeeks } from "../dates.js";
import { RequestError, dataOf, postGraphQL } from "../graphql.js";
import {
  ledgerQuery, makeUpMutation, monthQuery, pageQuery, setTimeZoneMutation, signInMutation, todayQuery, yearQuery,
} from "./operations.js";
import { backOff, untilNextDay } from "./schedule.js";
/** @import { DayPayload, Exchange, Page, UserError, Year } from "../../types/api.js" */
/** @import { Operation } from "./operations.js" */

/**
 * @typedef {object} Source
 * @property {string} endpoint
 * @property {string} token
 * @property {string | null} userId whose calendar an admin looks at; null for the token's own
 * @property {number} weekStart 0 for Sunday
 */

/**
 * @typedef {object} Observer
 * @property {() => void} changed
 * @property {(page: Page, exchange: Exchange) => void} loaded
 * @property {(error: RequestError) => void} failed
 */

export const heatMapWeeks = 52;

/**
 * What is known of one user's calendar, and the requests that change it. It touches no DOM.
 * Requests go one at a time, so an old answer can never replace a newer one.
 */
export class CalendarModel {
  /** @type {Page | null} */
  page = null;
  /** @type {Year | null} */
  year = null;
  /** Why what is known may be out of date; only a fresh page clears it. @type {RequestError | null} */
  failure = null;
  writing = false;

  #source;
  #observer;
  #closed = false;
  /** @type {Promise<unknown>} */
  #queue = Promise.resolve();
  /** The month that the user went to; null follows today. @type {string | null} */
  #month = null;
  /** Null once the server has refused it. @type {string | null} */
  #browserZone = Intl.DateTimeFormat().resolvedOptions().timeZone ?? null;
  #zoneOffered = false;
  #serverAheadMs = 0;
  #timer = 0;
  #failures = 0;
  #earlyChecks = 0;

  /** @param {Source} source @param {Observer} observer */
  constructor(source, observer) {
    this.#source = source;
    this.#observer = observer;
  }

  get readOnly() {
    return this.#source.userId !== null;
  }

  get weekStart() {
    return this.#source.weekStart;
  }

  close() {
    this.#closed = true;
    clearTimeout(this.#timer);
  }

  refresh() {
    return this.#inTurn(() => this.#load());
  }

  /** @param {(shown: string) => string} choose given the month shown once earlier requests are done */
  showMonth(choose) {
    return this.#inTurn(async () => {
      if (!this.page) return;
      const month = choose(this.page.month.month);
      if (month < monthOf(firstDate) || month > monthOf(this.page.today)) return;
      const { me } = /** @type {{ me: Page }} */ (await this.#send(monthQuery(this.#source.userId, month)));
      this.page.month = me.month;
      this.#month = month === monthOf(this.page.today) ? null : month;
    });
  }

  showOlderEntries() {
    return this.#inTurn(async () => {
      const ledger = this.page?.ledger;
      if (!ledger?.pageInfo.hasNextPage) return;
      const query = ledgerQuery(this.#source.userId, ledger.pageInfo.endCursor);
      const { me } = /** @type {{ me: Page }} */ (await this.#send(query));
      if (!me.ledger) throw new RequestError("UNAVAILABLE", "The ledger could not be read.");
      ledger.nodes.push(...me.ledger.nodes);
      ledger.pageInfo = me.ledger.pageInfo;
    });
  }

  /** @param {string} date the one on screen, so that a page left open overnight signs no other */
  signIn(date) {
    return this.#write("signIn", signInMutation(date, this.#browserZone), null);
  }

  /** @param {string} date */
  makeUp(date) {
    return this.#write("makeUp", makeUpMutation(date, this.#month), this.#month);
  }

  /**
   * @param {"signIn" | "makeUp"} field
   * @param {Operation} operation
   * @param {string | null} month the one that the operation selects
   * @returns {Promise<DayPayload | undefined>} nothing when the request failed
   */
  async #write(field, operation, month) {
    if (this.writing) return undefined;
    this.writing = true;
    this.#observer.changed();
    return this.#inTurn(async () => {
      try {
        const response = await this.#post(operation);
        const payload = /** @type {Record<typeof field, DayPayload>} */ (dataOf(response))[field];
        this.#month = month;
        this.#accept(payload.user, { ...operation, response });
        return payload;
      } finally {
        this.writing = false;
      }
    });
  }

  async #load() {
    let { page, exchange } = await this.#readPage();
    if (await this.#offerZone(page.timeZone)) ({ page, exchange } = await this.#readPage());
    this.#accept(page, exchange);
  }

  async #readPage() {
    const operation = pageQuery(this.#source.userId, this.#month);
    const response = await this.#post(operation);
    return { page: /** @type {{ me: Page }} */ (dataOf(response)).me, exchange: { ...operation, response } };
  }

  /**
   * Sends the browser's zone if it differs, which keeps most page views free of writes.
   * @param {string} current
   * @returns {Promise<boolean>} whether the server took it
   */
  async #offerZone(current) {
    const zone = this.#browserZone;
    if (this.readOnly || this.#zoneOffered || zone === null || zone === current) return false;
    const response = await this.#post(setTimeZoneMutation(zone));
    if (response.errors?.[0]?.extensions?.code === "BAD_USER_INPUT") {
      this.#browserZone = null;
      return false;
    }
    const { setTimeZone } = /** @type {{ setTimeZone: { userErrors: UserError[] } }} */ (dataOf(response));
    this.#zoneOffered = true;
    return setTimeZone.userErrors.length === 0;
  }

  /** @param {Page} page @param {Exchange} exchange */
  #accept(page, exchange) {
    if (this.#closed) return;
    if (page.today !== this.page?.today) this.#earlyChecks = 0;
    this.page = page;
    this.failure = null;
    this.#observer.loaded(page, exchange);
    // The heat map's range follows from the server's today, and the rest need not wait for it.
    void this.#inTurn(() => this.#loadYear(page.today));
  }

  /** @param {string} today */
  async #loadYear(today) {
    const start = startOfWeeks(today, heatMapWeeks, this.weekStart);
    const query = yearQuery(this.#source.userId, start < firstDate ? firstDate : start);
    this.year = /** @type {{ me: { history: Year } }} */ (await this.#send(query)).me.history;
    this.#failures = 0;
  }

  async #checkDay() {
    const { me } = /** @type {{ me: Page }} */ (await this.#send(todayQuery(this.#source.userId)));
    if (me.today === this.page?.today && me.nextDayAt === this.page.nextDayAt) this.#earlyChecks++;
    else await this.#load();
  }

  /**
   * @template Result
   * @param {() => Promise<Result>} task
   * @returns {Promise<Result | undefined>} nothing when the task failed or the model was closed
   */
  #inTurn(task) {
    const run = async () => {
      if (this.#closed) return undefined;
      /** @type {Result | undefined} */
      let result;
      try {
        result = await task();
      } catch (error) {
        this.failure = error instanceof RequestError ? error : new RequestError("INTERNAL", String(error));
        this.#failures++;
        if (!this.#closed) this.#observer.failed(this.failure);
      }
      if (this.#closed) return undefined;
      this.#setTimer();
      this.#observer.changed();
      return result;
    };
    const done = this.#queue.then(run);
    this.#queue = done;
    return done;
  }

  #setTimer() {
    clearTimeout(this.#timer);
    if (this.failure?.code === "UNAVAILABLE") {
      this.#timer = setTimeout(() => this.refresh(), backOff(this.#failures));
    } else if (this.page && this.failure?.code !== "UNAUTHENTICATED") {
      const wait = untilNextDay(this.page.nextDayAt, Date.now() + this.#serverAheadMs, this.#earlyChecks);
      this.#timer = setTimeout(() => this.#inTurn(() => this.#checkDay()), wait);
    }
  }

  /** @param {Operation} operation */
  async #send(operation) {
    return dataOf(await this.#post(operation));
  }

  /** @param {Operation} operation */
  async #post({ query, variables }) {
    const { response, serverTime } = await postGraphQL(this.#source, query, variables);
    if (!Number.isNaN(serverTime)) this.#serverAheadMs = serverTime - Date.now();
    return response;
  }
}
