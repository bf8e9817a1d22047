// Steers a model towards the right tool: guidance in each request and, when asked for, strict mode.
import { addGuidance } from "./guidance.js";
import { agentDir } from "./settings.js";

/**
 * @import { ExtensionAPI, ToolInfo } from "@earendil-works/pi-coding-agent"
 * @import { Toolset } from "../types/native.js"
 * @import { Runtime } from "./runtime.js"
 */

/** @typedef {() => { toolset: Toolset, guidance: string | null }} CurrentTools */

/** @param {ToolInfo} a @param {ToolInfo} b */
const sameTool = (a, b) => a.name === b.name && a.exposure === b.exposure && a.description === b.description;

/**
 * Every request asks, so the core sees the tools again only when they have changed.
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 * @returns {CurrentTools}
 */
function watchTools(pi, { native }) {
  /** @type {ReturnType<typeof describe> | undefined} */
  let known;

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

  /** @template T @param {T[]} before @param {T[]} now @param {(a: T, b: T) => boolean} same */
  const unchanged = (before, now, same) =>
    before.length === now.length && before.every((item, i) => same(item, now[i]));

  return () => {
    const active = pi.getActiveTools();
    if (
      !known ||
      !unchanged(known.active, active, Object.is) ||
      (known.all && !unchanged(known.all, pi.getAllTools(), sameTool))
    ) {
      known = describe(active);
    }
    return known;
  };
}

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 */
export function guideNavigation(pi, runtime) {
  const currentTools = watchTools(pi, runtime);
  runtime.statusRows.push(() => [{ label: "Serena", value: currentTools().toolset.serena() ?? "not found" }]);

  // Settings change only with a reload, which runs the factory again.
  const unsubscribe = pi.on("session_start", () => {
    unsubscribe();
    if (runtime.settings.selectionGuidance) addGuidance(pi, runtime, currentTools);
    if (!runtime.settings.strictSerena) return;
    return import("./strict.js").then(({ blockMisses }) => blockMisses(pi, runtime, currentTools));
  });
}
