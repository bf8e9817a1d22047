// The web tools as Pi's tools.
import { SERVICES, WebTools } from "../web/tools.js";
import { agentDir } from "./settings.js";

/**
 * @import { ExtensionAPI, ExtensionContext, ToolDefinition } from "@earendil-works/pi-coding-agent"
 * @import { Native } from "../native.js"
 * @import { StatusRow, WebTool } from "../types/native.js"
 * @import { Runtime } from "./runtime.js"
 * @typedef {ToolDefinition<any, { outline?: string[] }>} Definition
 */

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 * @param {ExtensionContext} ctx
 * @returns {Promise<() => Promise<StatusRow[]>>} the tools' rows in the status report
 */
export async function registerWebTools(pi, runtime, { modelRegistry }) {
  const client = new runtime.native.WebClient(runtime.resolved, agentDir());
  const web = new WebTools(client, {
    providers: async () => ({
      providerKey: await modelRegistry.getApiKeyForProvider("deepseek"),
      providerUrls: modelRegistry.getAll().flatMap((model) => (model.provider === "deepseek" ? model.baseUrl : [])),
      opencodeGoKey: await modelRegistry.getApiKeyForProvider("opencode-go"),
    }),
  });
  for (const text of client.notices()) runtime.notice(text);

  const taken = new Set(pi.getAllTools().map(({ name }) => name));
  const { free = [], skipped = [] } = Object.groupBy(client.tools(), ({ name }) =>
    taken.has(name) ? "skipped" : "free",
  );
  for (const tool of free) pi.registerTool(define(tool, web, runtime));
  for (const { name } of skipped) runtime.notice(`${name} is skipped: another extension has a tool of that name.`);
  await web.logStart(free.map(({ name }) => name));

  return async () => {
    const services = SERVICES.map(async (service) => ({
      label: `Web (${service})`,
      value: client.status(service, await web.keys(service)),
    }));
    const held = skipped.map(({ name }) => ({ label: name, value: "skipped: another extension holds the name" }));
    return [...(await Promise.all(services)), ...held];
  };
}

/**
 * @param {WebTool} tool
 * @param {WebTools} web
 * @param {Runtime} runtime
 * @returns {Definition}
 */
function define(tool, web, runtime) {
  const { name, description, parameters, output } = tool;
  const content = (/** @type {string} */ text) => [{ type: /** @type {const} */ ("text"), text }];
  return {
    name,
    label: name,
    description,
    parameters,
    outputSchema: output,
    annotations: { readOnlyHint: true, openWorldHint: true },
    async execute(_id, args, signal, onUpdate) {
      const outcome = await web.run(tool, args, signal, (text) => onUpdate?.({ content: content(text), details: {} }));
      if (outcome.billed) runtime.record({ kind: "billed", tool: name, rules: [] });
      if (outcome.step === "failed") {
        return { content: content(outcome.text), details: { outline: undefined, ...outcome.failure }, isError: true };
      }
      const { text, outline, data } = outcome.output;
      return { content: content(text), details: { outline }, structuredContent: /** @type {any} */ (data) };
    },
    renderResult: resultRenderer(runtime.native),
  };
}

/**
 * Pi's own view keeps ten lines, and one line of a page can fill the screen.
 * @param {Native} native
 * @returns {Definition["renderResult"]}
 */
function resultRenderer(native) {
  return ({ content, details }, { expanded }, theme, context) => {
    const outline = expanded ? undefined : details?.outline;
    const text = content.map((block) => (block.type === "text" ? block.text : "")).join("\n");
    const fit = (/** @type {string} */ line, /** @type {number} */ width) => native.wrapWebText(line, width);
    /** @param {number} width */
    function draw(width) {
      if (!outline) return fit(text, width).map((line) => theme.fg(context.isError ? "error" : "toolOutput", line));
      const hint = fit(`(${context.keyText("app.tools.expand")} to expand)`, width)[0];
      return [...outline.map((line) => theme.fg("toolOutput", fit(line, width)[0])), theme.fg("muted", hint)];
    }
    /** @type {{ width: number, lines: string[] } | undefined} */
    let drawn;
    return {
      render(width) {
        if (drawn?.width !== width) drawn = { width, lines: draw(width) };
        return drawn.lines;
      },
      invalidate() {
        drawn = undefined;
      },
    };
  };
}
