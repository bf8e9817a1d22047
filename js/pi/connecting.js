// Holds the first request until it is known whether a connecting MCP server is Serena, so that the guidance is right
// at once and the second request starts with the same bytes.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { agentDir } from "./settings.js";

const POLL_MS = 25;

/**
 * @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi
 * @param {import("../native.js").Native} native
 * @param {import("@earendil-works/pi-coding-agent").ExtensionContext} ctx
 * @param {() => boolean} isFound
 */
export async function waitForServers(pi, native, ctx, isFound) {
  const folders = ctx.isProjectTrusted() ? [agentDir(), join(ctx.cwd, ".pi")] : [agentDir()];
  const configured = native.configuredMcpServers(folders.map((folder) => join(folder, "mcp.json")));
  for (const { name, config } of pi.getMcpServers()) {
    configured[`mcp__${name.replaceAll("-", "_")}`] ??= JSON.stringify(config);
  }

  // Before 1.10 Pi does not say which servers are connecting, and one without tools may as well have failed.
  const failureShows = Boolean(pi.getPendingNamespaces);
  function connecting() {
    if (failureShows) return pi.getPendingNamespaces().map(({ namespace }) => namespace.name);
    const listed = new Set(pi.getAllTools().map(({ namespace }) => namespace?.name));
    return Object.keys(configured).filter((name) => !listed.has(name));
  }

  const start = performance.now();
  /** @param {string} name */
  const isWorthWaiting = (name) =>
    performance.now() - start < native.serenaPatienceMs(`${name} ${configured[name] ?? ""}`, failureShows);
  while (!ctx.signal?.aborted && !isFound() && connecting().some(isWorthWaiting)) await sleep(POLL_MS);
}
