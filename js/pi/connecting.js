// Holds the first request until it is known whether a connecting MCP server is Serena, so that the guidance is right
// at once and the second request starts with the same bytes.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { agentDir } from "./settings.js";

/**
 * @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi
 * @param {import("./runtime.js").Runtime} runtime
 * @param {import("./navigation.js").CurrentTools} currentTools
 * @param {import("@earendil-works/pi-coding-agent").ExtensionContext} ctx
 */
export async function waitForServers(pi, { native }, currentTools, ctx) {
  const { toolset } = currentTools();
  if (toolset.serena() || !toolset.hasGateway()) return;
  const configFiles = [join(agentDir(), "mcp.json"), join(ctx.cwd, ".pi", "mcp.json")];
  const done = new AbortController();
  const signal = AbortSignal.any(ctx.signal ? [done.signal, ctx.signal] : [done.signal]);
  const waits = pi.getPendingNamespaces().map(async ({ namespace, ready }) => {
    const registered = pi.getMcpServers().find(({ name }) => namespace.aliases?.includes(name));
    const about = JSON.stringify([namespace.description, registered?.config]);
    await Promise.race([ready, sleep(native.serenaPatienceMs(namespace.name, about, configFiles), null, { signal })]);
    if (currentTools().toolset.serena()) done.abort();
  });
  await Promise.allSettled(waits);
  done.abort();
}
