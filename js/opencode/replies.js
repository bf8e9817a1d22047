// Stands between the provider's stream and OpenCode, which has no hook for a reply.
import { leaksKey, OMISSION } from "./history.js";

/**
 * @import { ChatConclusion } from "../types/native.js"
 * @import { Session, Sessions } from "./sessions.js"
 */

/** @param {Sessions} sessions */
export async function relayReplies(sessions) {
  const { ctx, native } = sessions;

  /** @param {ReadableStream<Uint8Array>} body @param {string} sessionID @param {Session} session */
  function relayed(body, sessionID, session) {
    const stream = new native.ChatStream();
    const reader = body.getReader();
    let isCancelled = false;
    /** @type {{ error: unknown } | undefined} */
    let broken;

    /** @param {ReadableStreamDefaultController<Uint8Array>} output */
    async function pull(output) {
      if (broken) throw broken.error;
      const next = await reader.read().catch((error) => {
        broken = { error };
      });
      if (isCancelled) return;
      if (!next) return output.enqueue(stream.abandon());
      // Even no bytes tell OpenCode's timeout that the provider is alive.
      if (next.value) output.enqueue(stream.read(next.value, session.conversation));
      if (!next.done && !stream.hasEnded()) return;
      const conclusion = await sessions.safely("a reply", () => stream.conclude(session.conversation, session.route));
      if (conclusion) await sessions.safely("the run", () => carryOut(conclusion, sessionID, session));
      if (isCancelled) return;
      output.enqueue(conclusion?.bytes ?? stream.abandon());
      output.close();
      await reader.cancel();
    }

    /** @param {unknown} reason */
    function cancel(reason) {
      isCancelled = true;
      return reader.cancel(reason);
    }
    // With nothing read ahead, an error cannot overtake the bytes before it.
    return new ReadableStream({ pull, cancel }, { highWaterMark: 0 });
  }

  /** @param {ChatConclusion} conclusion @param {string} sessionID @param {Session} session */
  async function carryOut({ objections, sequel, proven: dialect, notices }, sessionID, session) {
    const { route, omissions } = session;
    session.reply = "heard";
    // The next request clears them, and none follows a session's last reply.
    if (Object.keys(objections).length > 0) sessions.objections.set(sessionID, objections);
    for (const text of notices) sessions.warn(text);
    if (dialect) await ctx.storage.set(`${leaksKey(sessionID)}${route} ${dialect}`, { route, dialect });
    if (!sequel) return;
    // A message that is there before the reply ends is the run's next input. It must not wake a run that was aborted.
    const metadata = { [OMISSION]: { ...sequel.omission } };
    const { id } = await ctx.session.synthetic({ sessionID, text: sequel.text, metadata, resume: false });
    omissions.set(id, sequel.omission);
  }

  await ctx.session.hook("http.response", (event) => {
    const { kind, sessionID, request, response } = event;
    const session = sessions.get(sessionID);
    const isChat = new URL(request.url).pathname.endsWith("/chat/completions");
    if (kind !== "primary" || session?.reply !== "awaited" || !isChat || !response.ok || !response.body) return;
    event.response = new Response(relayed(response.body, sessionID, session), response);
  });
}
