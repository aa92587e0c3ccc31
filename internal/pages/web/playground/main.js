import { tokenInFragment } from "../fragment.js";
import { exampleQueries } from "./examples.js";

/** GraphiQL saves tabs, headers and history; in memory, a token typed into them dies with the page. */
class MemoryStorage {
  /** @type {Map<string, string>} */
  #items = new Map();

  get length() {
    return this.#items.size;
  }

  /** @param {string} key */
  getItem(key) {
    return this.#items.get(key) ?? null;
  }

  /** @param {string} key @param {string} value */
  setItem(key, value) {
    this.#items.set(key, value);
  }

  /** @param {string} key */
  removeItem(key) {
    this.#items.delete(key);
  }

  clear() {
    this.#items.clear();
  }
}

function explainOffline() {
  document.getElementById("loading")?.remove();
  document.getElementById("home")?.setAttribute("href", `./${location.hash}`);
  document.getElementById("offline")?.removeAttribute("hidden");
}

function startGraphiQL() {
  const { React, ReactDOM, GraphiQL } = window;
  const container = document.getElementById("graphiql");
  if (!React || !ReactDOM || !GraphiQL || !container) return explainOffline();

  const token = tokenInFragment();
  const headers = JSON.stringify({ Authorization: `Bearer ${token || "<output of: streakd token demo>"}` }, null, 2);
  ReactDOM.createRoot(container).render(
    React.createElement(GraphiQL, {
      fetcher: GraphiQL.createFetcher({
        url: new URL("graphql", location.href).href,
        enableIncrementalDelivery: false,
        // The schema needs no token, so it loads even while the header holds a placeholder or a stale one.
        fetch: (url, request) => fetch(url, isIntrospection(request) ? withoutToken(request) : request),
      }),
      defaultTabs: exampleQueries.map((query) => ({ query, headers })),
      defaultHeaders: headers,
      defaultEditorToolsVisibility: token ? false : "headers",
      shouldPersistHeaders: false,
      storage: new MemoryStorage(),
    }),
  );
}

/** @param {RequestInit} request */
function isIntrospection(request) {
  return String(request.body).includes('"operationName":"IntrospectionQuery"');
}

/** @param {RequestInit} request @returns {RequestInit} */
function withoutToken(request) {
  const headers = new Headers(request.headers);
  headers.delete("Authorization");
  return { ...request, headers };
}

addEventListener("hashchange", () => location.reload());
startGraphiQL();
