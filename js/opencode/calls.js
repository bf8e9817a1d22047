// Holds back the calls that may not run, judges those that no stream showed, and adds to results.
import { unpack } from "../patch.js";
import { callKey, partsOf, textOf } from "./results.js";

/**
 * @import { FinishedCall } from "../types/native.js"
 * @import { Session, Sessions } from "./sessions.js"
 * @typedef {{ tool: string, input: unknown, sessionID: string, messageID: string, id: string }} CallEvent
 */

/** @param {Sessions} sessions */
export async function watchCalls(sessions) {
  const { ctx } = sessions;
  /** The scripts that are running. Their calls carry the script's own id. @type {Set<string>} */
  const scripts = new Set();

  /** @param {CallEvent} event @param {Session} session @returns {Promise<FinishedCall | undefined>} */
  async function judge(event, session) {
    const { conversation, route, reply } = session;
    let packed = null;
    if (scripts.has(callKey(event))) {
      packed = conversation.scriptCall(event.tool, event.input, false);
    } else if (reply === "awaited" || reply === "unread") {
      const sent = await asSent(ctx, event);
      if (!sent) return;
      if (session.reply === "awaited") conversation.unreadReply(route);
      session.reply = "unread";
      packed = conversation.unreadCall(event.id, sent.name, sent.input);
    }
    return packed === null ? undefined : unpack(packed).blocks?.[0].call;
  }

  /** Calls that the model did not make, or not by that name, may reach tools that it lacks. @param {CallEvent} event */
  async function namesNoTool(event) {
    const offered = sessions.get(event.sessionID)?.offered;
    if (!offered || offered.has(event.tool)) return false;
    const sent = await asSent(ctx, event);
    return sent !== undefined && !offered.has(sent.name);
  }

  /** OpenCode has no hook for the result of a call that does not run. @param {CallEvent} event @param {string} text */
  async function reject(event, text) {
    const conversation = scripts.has(callKey(event)) ? undefined : sessions.get(event.sessionID)?.conversation;
    const result = { id: event.id, text, failed: true, ran: false };
    const answer = await sessions.safely("a result", () => conversation?.result(result));
    throw new Error(answer ? `${text}\n\n${answer.addition}` : text);
  }

  await ctx.tool.hook("execute.before", async (event) => {
    const session = sessions.get(event.sessionID);
    const call = session && (await sessions.safely("a call", () => judge(event, session)));
    const ofReply = new Map(Object.entries(sessions.objections.get(event.sessionID) ?? {}));
    const objection = call?.objection ?? ofReply.get(event.id);
    if (objection) await reject(event, objection);
    if (call?.arguments) Object.assign(event, { tool: call.name, input: call.arguments });
  });

  // Other plugins may give a call its real name, so this hook joins once they have all been loaded.
  /** @type {Promise<unknown> | undefined} */
  let lastHook;
  await ctx.session.hook("context", async () => {
    lastHook ??= ctx.tool.hook("execute.before", async (event) => {
      if (scripts.has(callKey(event))) return;
      if (await sessions.safely("a call", () => namesNoTool(event))) {
        await reject(event, `No tool named "${event.tool}" is currently available.`);
      }
      if (event.tool === "execute") scripts.add(callKey(event));
    });
    await lastHook;
  });

  await ctx.tool.hook("execute.after", (event) =>
    sessions.safely("a result", () => {
      if (event.tool === "execute") scripts.delete(callKey(event));
      const conversation = scripts.has(callKey(event)) ? undefined : sessions.get(event.sessionID)?.conversation;
      if (event.status === "error") {
        const { error, id } = event;
        const ran = !String(Object(error.error)._tag).startsWith("Permission.");
        const answer = conversation?.result({ id, text: error.message, failed: true, ran });
        if (answer) Object.assign(error, { message: `${error.message}\n\n${answer.addition}` });
        return;
      }
      const { content, metadata } = event.result;
      const attachments = partsOf(content)
        .flatMap((part) => ("uri" in part ? part.uri : []))
        .join();
      // A command or a script that fails is a call that completes.
      const failed = Boolean(metadata?.exit || metadata?.error);
      const answer = conversation?.result({ id: event.id, text: textOf(content), attachments, failed, ran: true });
      if (!answer) return;
      event.result = {
        ...event.result,
        content: [...partsOf(content), { type: "text", text: `\n${answer.addition}` }],
      };
    }),
  );
}

/**
 * The call in the model's reply, if it is one.
 *
 * OpenCode's own repair runs before the hook, and deletes fields that it does not know. A `cwd` on `shell` would be
 * gone, and the command would run in the wrong folder.
 * @param {Sessions["ctx"]} ctx
 * @param {CallEvent} event
 */
async function asSent(ctx, { sessionID, messageID, id }) {
  const message = (await ctx.session.context({ sessionID })).findLast((entry) => entry.id === messageID);
  const call = message?.type === "assistant" && message.content.find((item) => item.type === "tool" && item.id === id);
  return call && call.type === "tool" ? { name: call.name, input: call.state.input } : undefined;
}
