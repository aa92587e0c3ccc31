// A token travels in the URL fragment because browsers send that to no server and no log.

/** @returns {string} the token in `#token=…`, or "" */
export function tokenInFragment() {
  return new URLSearchParams(location.hash.slice(1)).get("token")?.trim() ?? "";
}
