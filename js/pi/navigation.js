// Steers a model towards the right tool: guidance in each request and, when asked for, strict mode.
import { addGuidance } from "./guidance.js";
import { sameItems } from "./repair-context.js";
import { agentDir } from "./settings.js";

/**
 * @import { ExtensionAPI, ExtensionContext, ToolInfo } from "@earendil-works/pi-coding-agent"
 * @import { Toolset } from "../types/native.js"
 * @import { Runtime } from "./runtime.js"
 */

/**
 * @typedef {object} Tools
 * @property {() => { toolset: Toolset, guidance: string | null }} current
 * @property {(ctx: ExtensionContext) => Promise<void> | undefined} connecting what to wait for before the first use
 */

/** @param {ToolInfo} a @param {ToolInfo} b */
const sameTool = (a, b) => a.name === b.name && a.exposure === b.exposure && a.description === b.description;

/**
 * Every request asks, so the core sees the tools again only when they have changed.
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 * @returns {Tools}
 */
function watchTools(pi, { native }) {
  /** @type {ReturnType<typeof describe> | undefined} */
  let known;
  let hasWaited = false;

  /** @param {string[]} active */
  function describe(active) {
    const all = pi.getAllTools();
    const listed = all.map(({ name, description, parameters, exposure }) => ({
      name,
      description: description ?? "",
      fields: Object.keys(/** @type {{ properties?: object }} */ (parameters).properties ?? {}),
      exposure,
      active: active.includes(name),
    }));
    const toolset = new native.Toolset(listed, pi.getSettings().codemode?.mode === "only", agentDir());
    return { toolset, guidance: toolset.guidance(), active, all: toolset.hasGateway() ? all : undefined };
  }

  function current() {
    const active = pi.getActiveTools();
    if (
      !known ||
      !sameItems(known.active, active) ||
      (known.all && !sameItems(known.all, pi.getAllTools(), sameTool))
    ) {
      known = describe(active);
    }
    return known;
  }

  /** @param {ExtensionContext} ctx */
  function connecting(ctx) {
    if (hasWaited) return;
    hasWaited = true;
    const { toolset } = current();
    if (toolset.serena() || !toolset.hasGateway() || pi.getPendingNamespaces?.().length === 0) return;
    const isFound = () => current().toolset.serena() !== null;
    return import("./connecting.js").then(({ waitForServers }) => waitForServers(pi, native, ctx, isFound));
  }

  return { current, connecting };
}

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 */
export function guideNavigation(pi, runtime) {
  const tools = watchTools(pi, runtime);
  runtime.statusRows.push(() => [{ label: "Serena", value: tools.current().toolset.serena() ?? "not found" }]);

  runtime.onceStarted(() => {
    if (runtime.settings.selectionGuidance) addGuidance(pi, runtime, tools);
    if (!runtime.settings.strictSerena) return;
    return import("./strict.js").then(({ blockMisses }) => blockMisses(pi, runtime, tools));
  });
}
