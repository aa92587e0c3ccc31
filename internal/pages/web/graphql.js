/** @import { GraphQLResponse, Variables } from "../types/api.js" */

const requestTimeoutMs = 15_000;

/** A request that gave no data. `code` is the server's `extensions.code`, or UNAVAILABLE when none came. */
export class RequestError extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/**
 * @param {{ endpoint: string, token: string }} server
 * @param {string} query
 * @param {Variables} variables
 * @returns {Promise<{ response: GraphQLResponse, serverTime: number }>} `serverTime` is NaN when the Date header is hidden
 */
export async function postGraphQL({ endpoint, token }, query, variables) {
  // fetch throws on such a header, which would pass for the server being down.
  if (/[^\x21-\x7e]/.test(token)) throw new RequestError("UNAUTHENTICATED", "The token is not a JWT.");
  try {
    const reply = await fetch(endpoint, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
      body: JSON.stringify({ query, variables }),
      signal: AbortSignal.timeout(requestTimeoutMs),
    });
    /** @type {GraphQLResponse} */
    const response = await reply.json();
    if (!response.data && !response.errors) throw new Error(`HTTP ${reply.status} with no GraphQL answer`);
    return { response, serverTime: Date.parse(reply.headers.get("Date") ?? "") };
  } catch (cause) {
    throw new RequestError("UNAVAILABLE", cause instanceof Error ? cause.message : String(cause));
  }
}

/**
 * Data beside errors is kept: only a nullable part, such as the ledger, can be missing from it.
 * @param {GraphQLResponse} response
 */
export function dataOf({ data, errors }) {
  if (data) return data;
  const error = errors?.[0];
  throw new RequestError(error?.extensions?.code ?? "INTERNAL", error?.message ?? "The answer has no data.");
}
