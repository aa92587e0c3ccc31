import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { temporaryFolder } from "./streakd.js";
/** @import { Scope } from "./streakd.js" */

/** Redis cannot choose a port itself. */
async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (probe.address());
  await once(probe.close(), "close");
  return port;
}

/** @param {Scope} scope @returns {Promise<string>} the URL of a new, empty Redis */
export async function startRedis(scope) {
  const port = await freePort();
  const flags = ["--bind", "127.0.0.1", "--port", String(port), "--save", "", "--dir", await temporaryFolder(scope)];
  const redis = spawn("redis-server", flags, { stdio: ["ignore", "pipe", "inherit"] });
  scope.after(() => redis.kill());
  await new Promise((resolve, reject) => {
    createInterface(redis.stdout).on("line", (line) => line.includes("Ready to accept connections") && resolve(line));
    redis.once("error", reject).once("exit", () => reject(new Error("redis-server stopped at start")));
  });
  return `redis://127.0.0.1:${port}`;
}
