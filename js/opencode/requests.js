// Tells the conversation what each request holds, and shapes the request.
import { schemaText, usableSchema } from "../patch.js";
import { catchUp, withOmissions } from "./history.js";

/**
 * @import { SessionContext } from "@opencode/plugin/promise/session"
 * @import { Session, Sessions } from "./sessions.js"
 */

/** @param {Sessions} sessions */
export async function watchRequests(sessions) {
  const { ctx, native } = sessions;

  /** Repair checks the patterns that the request leaves out. @type {WeakMap<object, object>} */
  const wholeSchemas = new WeakMap();

  /** @param {SessionContext} request @param {Session} session */
  async function hearTools({ tools }, session) {
    const registered = await ctx.tool.list();
    // OpenCode's own tools have Effect schemas.
    const own = new Set(registered.filter(({ input }) => "ast" in input).map(({ id }) => id));
    const offered = Object.entries(tools).map(([name, { input }]) => ({ name, input, inactive: false }));
    const ofScripts = registered
      .filter(({ id, input }) => !(id in tools) && "properties" in input)
      .map(({ id, input }) => ({ name: id, input, inactive: true }));
    session.conversation.setTools(
      [...offered, ...ofScripts].map(({ name, input, inactive }) => {
        const parameters = schemaText(wholeSchemas.get(input) ?? input);
        return { name, parameters, inactive, builtIn: own.has(name) };
      }),
    );
    session.offered = new Set(Object.keys(tools));
  }

  /** @param {SessionContext} request @param {Session} session */
  async function hear(request, session) {
    const { sessionID, system, messages } = request;
    await hearTools(request, session);
    session.unsent = request;
    await catchUp(sessions, sessionID, session, messages);
    for (const { text } of system) session.conversation.instructions(text);
    // After an agent's last step OpenCode begins the reply itself, and no tool may run.
    session.reply = messages.at(-1)?.role === "assistant" ? "left" : "awaited";
  }

  /** @param {SessionContext} request @param {Session} session */
  function shape(request, { conversation, omissions }) {
    request.messages = withOmissions(request.messages, omissions);
    const guidance = conversation.guidance();
    if (guidance) request.system.push({ type: "text", text: guidance });
    if (!conversation.prunesSchemas()) return;
    for (const tool of Object.values(request.tools)) {
      const whole = tool.input;
      tool.input = usableSchema(native, whole);
      wholeSchemas.set(tool.input, whole);
    }
  }

  for (const kind of /** @type {const} */ (["context", "compaction", "generate"])) {
    await ctx.session.hook(kind, (/** @type {SessionContext} */ request) =>
      sessions.safely("a request", async () => {
        const { sessionID, model } = request;
        const isCovered = sessions.settings.covers(model.providerID, model.id);
        if (kind === "context") sessions.objections.delete(sessionID);
        if (!isCovered) return kind === "context" ? sessions.close(sessionID) : undefined;
        // The other kinds can come while a reply streams.
        const known = kind === "context" ? undefined : sessions.get(sessionID);
        const session = known ?? sessions.open(sessionID, model);
        if (!known) await hear(request, session);
        if (kind === "compaction") session.conversation.compacted();
        // All kinds share their start, and with it the provider's cache.
        shape(request, session);
      }),
    );
  }

  // Plugins listed after this one may have renamed tools or changed their schemas.
  await ctx.session.hook("model.request", ({ kind, sessionID }) =>
    sessions.safely("a request", async () => {
      const session = sessions.get(sessionID);
      if (kind !== "primary" || !session?.unsent) return;
      await hearTools(session.unsent, session);
      session.unsent = undefined;
    }),
  );
}
