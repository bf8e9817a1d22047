// Repairs each call in `execute.before`, ahead of OpenCode's validation and permission checks.
import { unpack } from "../patch.js";

/**
 * @import { HostRepair } from "../host-repair.js"
 * @import { Toolbox } from "../types/native.js"
 * @typedef {import("@opencode/plugin").Plugin.Context} Context
 * @typedef {{ tool: string, input: unknown, sessionID: string, messageID: string, id: string }} CallEvent
 */

/** @param {Context} ctx @param {HostRepair} repair */
export async function repairCalls(ctx, repair) {
  /** The current request of each session whose model is in scope. @type {Map<string, { toolbox: Toolbox, begun: Set<string> }>} */
  const requests = new Map();

  await ctx.session.hook("context", ({ sessionID, model, tools }) => {
    if (!repair.scope.covers(model.providerID, model.id)) return void requests.delete(sessionID);
    const offered = Object.entries(tools).map(([name, { input }]) => ({ name, parameters: input }));
    requests.set(sessionID, { toolbox: repair.toolbox(offered, ctx.location.directory), begun: new Set() });
  });

  /** @param {CallEvent} event */
  async function judge(event) {
    const request = requests.get(event.sessionID);
    if (!request) return null;
    // A script's calls carry the id of the `execute` call that runs it, which can be from an earlier request.
    if (request.begun.has(event.id)) return judgeScriptCall(event);
    request.begun.add(event.id);
    const { name, input } = (await asSent(ctx, event)) ?? { name: event.tool, input: event.input };
    return name === "execute" && event.tool !== name ? judgeScriptCall(event) : request.toolbox.judgeCall(name, input);
  }

  /** @param {CallEvent} event */
  async function judgeScriptCall({ tool, input }) {
    const parameters = (await ctx.tool.list()).find(({ id }) => id === tool)?.input;
    // Built-in tools list an Effect schema here, which is not JSON Schema.
    if (!parameters || !("properties" in parameters)) return null;
    return repair.toolbox([{ name: tool, parameters }], ctx.location.directory).judgeScriptCall(tool, input, false);
  }

  await ctx.tool.hook("execute.before", async (event) => {
    // A fault of ours leaves the call to OpenCode.
    const packed = await judge(event).catch(() => null);
    if (packed === null) return;
    const verdict = unpack(packed);
    if (verdict.status === "refused") throw new Error(verdict.reason);
    event.tool = verdict.name ?? event.tool;
    if (verdict.arguments?.length === 1) event.input = verdict.arguments[0];
  });
}

/**
 * OpenCode's own repair has already run, and deletes fields that it does not know. A `cwd` on `shell` would be gone,
 * and the command would run in the wrong folder.
 * @param {Context} ctx
 * @param {CallEvent} event
 */
async function asSent(ctx, { sessionID, messageID, id }) {
  const message = (await ctx.session.context({ sessionID })).findLast((entry) => entry.id === messageID);
  const call = message?.type === "assistant" && message.content.find((item) => item.type === "tool" && item.id === id);
  return call && call.type === "tool" ? { name: call.name, input: call.state.input } : undefined;
}
