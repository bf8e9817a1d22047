// Repairs each call in `execute.before`, ahead of OpenCode's validation and permission checks.
import { unpack } from "../patch.js";

/**
 * @import { HostRepair } from "../host-repair.js"
 * @import { Toolbox } from "../types/native.js"
 * @typedef {import("@opencode/plugin").Plugin.Context} Context
 * @typedef {{ tool: string, input: unknown, sessionID: string, messageID: string, id: string }} CallEvent
 * @typedef {object} Request
 * @property {Toolbox} toolbox
 * @property {Set<string>} begun the ids of the calls that have reached the hook
 * @property {Map<string, { name: string, input?: unknown }>} sent the calls as the model wrote them, by `callKey`
 */

/** @param {Context} ctx @param {HostRepair} repair */
export async function repairCalls(ctx, repair) {
  /** The current request of each session whose model is in scope. @type {Map<string, Request>} */
  const requests = new Map();
  let listening = false;

  await ctx.session.hook("context", ({ sessionID, model, tools }) => {
    if (!repair.scope.covers(model.providerID, model.id)) return void requests.delete(sessionID);
    const offered = Object.entries(tools).map(([name, { input }]) => ({ name, parameters: input }));
    const toolbox = repair.toolbox(offered, ctx.location.directory);
    requests.set(sessionID, { toolbox, begun: new Set(), sent: new Map() });
    // If the events stop, calls are read back from the session.
    if (!listening) noteCalls(ctx, requests).catch(() => {});
    listening = true;
  });

  /** @param {CallEvent} event */
  async function judge(event) {
    const request = requests.get(event.sessionID);
    if (!request) return null;
    // A script's calls carry the id of the `execute` call that runs it, which can be from an earlier request.
    if (request.begun.has(event.id)) return judgeScriptCall(event);
    request.begun.add(event.id);
    const noted = request.sent.get(callKey(event.messageID, event.id));
    const sent = noted?.input ? noted : await readBack(ctx, event);
    const { name, input } = sent ?? { name: event.tool, input: event.input };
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

/** Some providers use the same ids in every reply. @param {string} messageID @param {string} id */
const callKey = (messageID, id) => `${messageID} ${id}`;

/**
 * OpenCode's own repair runs before the hook, and deletes fields that it does not know. A `cwd` on `shell` would be
 * gone, and the command would run in the wrong folder.
 * @param {Context} ctx
 * @param {Map<string, Request>} requests
 */
async function noteCalls(ctx, requests) {
  for await (const event of ctx.event.subscribe()) {
    if (event.type !== "session.tool.input.started" && event.type !== "session.tool.called") continue;
    const sent = requests.get(event.data.sessionID)?.sent;
    const key = callKey(event.data.assistantMessageID, event.data.id);
    const call = sent?.get(key);
    if (event.type === "session.tool.called" && call) call.input ??= event.data.input;
    if (event.type === "session.tool.input.started" && !call) sent?.set(key, { name: event.data.name });
  }
}

/**
 * For a call whose events have not come yet. This loads all the session's messages.
 * @param {Context} ctx
 * @param {CallEvent} event
 */
async function readBack(ctx, { sessionID, messageID, id }) {
  const message = (await ctx.session.context({ sessionID })).findLast((entry) => entry.id === messageID);
  const call = message?.type === "assistant" && message.content.find((item) => item.type === "tool" && item.id === id);
  return call && call.type === "tool" ? { name: call.name, input: call.state.input } : undefined;
}
