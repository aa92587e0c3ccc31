/**
 * Whether a token says that it is an admin's. This only chooses what to draw: the server checks every request.
 * @param {string} token
 */
export function claimsAdmin(token) {
  try {
    const payload = (token.split(".")[1] ?? "").replaceAll("-", "+").replaceAll("_", "/");
    /** @type {{ scope?: unknown }} */
    const { scope } = JSON.parse(atob(payload));
    return (Array.isArray(scope) ? scope : String(scope).split(" ")).includes("streakd:admin");
  } catch {
    return false;
  }
}
