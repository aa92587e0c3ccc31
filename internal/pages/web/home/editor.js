import { html } from "../dom.js";
import { postGraphQL } from "../graphql.js";
/** @import { Exchange, Variables } from "../../types/api.js" */
/** @import { Wording } from "./wording.js" */

// One pattern colours both GraphQL and JSON; each group is named for its class.
const syntax = new RegExp([
  /(?<comment>#.*)/,
  /(?<key>"(?:[^"\\\n]|\\.)*"(?=:))/,
  /(?<string>"(?:[^"\\\n]|\\.)*")/,
  /(?<keyword>\b(?:query|mutation|fragment|on)\b|\.\.\.)/,
  /(?<value>\$\w+|-?\b\d[\d.]*\b|\b(?:true|false|null)\b)/,
].map((part) => part.source).join("|"), "g");

/** Past this, colouring makes the page slow. */
const longestColoured = 100_000;

/** @param {string} source */
function coloured(source) {
  const fragment = document.createDocumentFragment();
  let end = 0;
  for (const match of source.length > longestColoured ? [] : source.matchAll(syntax)) {
    const kind = Object.entries(match.groups ?? {}).find(([, text]) => text !== undefined)?.[0];
    fragment.append(source.slice(end, match.index), html("span", { class: kind }, match[0]));
    end = match.index + match[0].length;
  }
  fragment.append(source.slice(end));
  return fragment;
}

/** A transparent textarea over a coloured copy of its text. @param {string} id @param {string} label @param {() => void} onEdit */
function codeField(id, label, onEdit) {
  const copy = html("pre", { "aria-hidden": "true" });
  const area = html("textarea", { id, rows: 1, spellcheck: "false", autocapitalize: "off", autocomplete: "off" });
  // The added line break gives a last, empty line its height.
  const paint = () => copy.replaceChildren(coloured(`${area.value}\n`));
  area.addEventListener("input", () => {
    paint();
    onEdit();
  });
  return {
    nodes: [html("label", { for: id }, label), html("div", { class: `code ${id}` }, html("div", { class: "layers" }, copy, area))],
    read: () => area.value,
    write: (/** @type {string} */ text) => {
      area.value = text;
      paint();
    },
  };
}

/** @param {string} source @returns {Variables | null} null unless it is empty or a JSON object */
function parseVariables(source) {
  try {
    /** @type {unknown} */
    const value = JSON.parse(source.trim() || "{}");
    return typeof value === "object" && value !== null && !Array.isArray(value) ? { ...value } : null;
  } catch {
    return null;
  }
}

/**
 * Shows what the calendar last asked, until the reader edits it.
 * @param {{ endpoint: string, token: string }} server
 * @param {() => void} afterMutation
 * @param {Wording} words
 */
export function queryEditor(server, afterMutation, words) {
  /** @type {Exchange | null} */
  let latest = null;
  let runs = 0;

  const reset = html("button", { type: "button", hidden: true, onclick: () => follow() }, words.reset);
  const stopFollowing = () => {
    reset.hidden = false;
  };
  const query = codeField("query", words.query, stopFollowing);
  const variables = codeField("variables", words.variables, stopFollowing);
  const output = html("pre", { id: "response", class: "code", tabindex: 0, role: "region", "aria-label": words.response });
  const print = (/** @type {unknown} */ response) => output.replaceChildren(coloured(JSON.stringify(response, null, 2)));

  function follow() {
    reset.hidden = true;
    if (!latest) return;
    query.write(latest.query);
    variables.write(JSON.stringify(latest.variables, null, 1).replace(/\n ?/g, " "));
    print(latest.response);
  }

  async function run() {
    stopFollowing();
    const thisRun = ++runs;
    const source = query.read();
    const values = parseVariables(variables.read());
    if (!values) return output.replaceChildren(words.badVariables);
    try {
      const { response } = await postGraphQL(server, source, values);
      if (thisRun === runs) print(response);
      if (/\bmutation\b/.test(source)) afterMutation();
    } catch (error) {
      if (thisRun === runs) output.replaceChildren(error instanceof Error ? error.message : String(error));
    }
  }

  const element = html("section", { class: "panel editor", hidden: true, "aria-labelledby": "editor-title" },
    html("div", { class: "editor-head" },
      html("div", {}, html("h2", { id: "editor-title" }, words.queryTitle), html("p", { class: "note" }, words.queryHint)),
      reset,
      html("button", { type: "button", class: "primary", onclick: run }, words.run)),
    query.nodes, variables.nodes,
    html("p", { class: "caption", "aria-hidden": "true" }, words.response), output);
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    void run();
  });

  return {
    element,
    show: (/** @type {Exchange} */ exchange) => {
      latest = exchange;
      element.hidden = false;
      if (reset.hidden) follow();
    },
  };
}
