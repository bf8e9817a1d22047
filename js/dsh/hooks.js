// The events of DSH through which a conversation hears and answers, for models in scope.
import { AgentLink } from "./agent-link.js";
import { callResult } from "./messages.js";
import { OWN_FAILURE, prepareRetry, watchReply, watchSummary } from "./replies.js";

/**
 * @import { Context } from "@deepseek-ai/cordis"
 * @import { Agent } from "@deepseek-ai/dsh-agent"
 * @import { Native } from "../native.js"
 * @import { Settings } from "../types/native.js"
 */

/** @param {Context} ctx @param {Native} native @param {Settings} settings @param {(text: string) => void} notice */
export function followConversations(ctx, native, settings, notice) {
  let hasFailed = false;
  /** @template T @param {() => T} ask */
  function safely(ask) {
    try {
      return ask();
    } catch {
      if (!hasFailed) notice("An internal error left DSH to handle a reply by itself.");
      hasFailed = true;
    }
  }
  const retryPolicy = (/** @type {string} */ provider) => ctx.get("llm")?.providerRetryPolicy(provider);
  const plugin = { native, settings: settings.conversation(), notice, safely, retryPolicy };

  /** @type {WeakMap<Agent, AgentLink>} */
  const links = new WeakMap();
  /** @param {Agent | undefined} agent @param {{ provider?: string, model?: string }} route */
  function linkOf(agent, { provider = "", model = "" }) {
    if (!agent || !settings.covers(provider, model)) return;
    const link = links.get(agent) ?? safely(() => new AgentLink(plugin, agent));
    if (link) links.set(agent, link);
    return link;
  }

  // Outermost, because the chosen model and the final tools are set on the way out.
  ctx.on(
    "system-prompt/assemble",
    async (_assembly, { agent }, next) => {
      const assembly = await next();
      const offer = safely(() => linkOf(agent, assembly.variables)?.offer(assembly.tools));
      if (!offer) return assembly;
      const guidance = offer.guidance ? [{ name: "pi-deepseek-tools:guidance", text: offer.guidance }] : [];
      return { ...assembly, tools: offer.tools, sections: [...assembly.sections, ...guidance] };
    },
    { prepend: true },
  );

  // The last point at which DSH lets a call change.
  ctx.on("llm/stream", (request, next) => {
    const agent = request.sessionId && ctx.get("agents")?.get(request.sessionId);
    const link = linkOf(agent, request);
    // A second `next()` would skip the plugins after this one.
    const again = () => ctx.get("llm")?.stream(request) ?? next();
    if (link && request.purpose === "compaction") return watchSummary(link, next(), again);
    // A plugin's own request may carry the session's id, but offers no tools.
    if (request.purpose || !request.tools?.length || !agent) return next();
    if (link && safely(() => link.hearRequest(request))) return watchReply(link, request, next());
    // What another model does meanwhile is recalled when one in scope is back.
    links.delete(agent);
    return next();
  });

  // Outermost, or a policy that always retries would undo a guard's stop.
  ctx.on(
    "agent/request-error",
    async (failed, next) => {
      const step = links.get(failed.agent)?.afterError;
      if (!step) return next();
      if (step.action === "stop") return;
      // Another plugin may know a better cure for a provider's error, such as another model.
      const cure = failed.failure.code === OWN_FAILURE ? undefined : await next();
      if (cure || failed.signal.aborted) return cure;
      await prepareRetry(step, failed);
      return { kind: "retry" };
    },
    { prepend: true },
  );

  ctx.tools.guard(({ agent, callId }) => agent && links.get(agent)?.objections.get(callId));

  const dispatched = new WeakSet();
  ctx.on("tools/execute", (call, next) => {
    dispatched.add(call);
    return next();
  });

  // Outermost, so that only what the model will see is heard.
  ctx.on(
    "tools/post-execute",
    async (call, result, next) => {
      const decision = await next();
      const link = call.agent && !call.parent && links.get(call.agent);
      if (!link) return decision;
      const isBlocked = decision.kind === "block";
      // A replaced value is rendered later, and DSH takes no content beside it.
      const isReplaced = "value" in decision;
      const content = isBlocked ? decision.feedback : isReplaced ? [] : (decision.content ?? result.content);
      const isInvalid = ["UNKNOWN_TOOL", "INVALID_ARGS"].includes(result.error?.info?.code ?? "");
      const ran = dispatched.has(call) && !isInvalid && !isBlocked;
      const heard = callResult(call.callId, { content, isError: result.isError || isBlocked }, ran);
      const text = safely(() => link.conversation.result(heard))?.addition;
      if (!text || isReplaced) return decision;
      const added = [...content, { type: /** @type {const} */ ("text"), text: `\n\n${text}` }];
      return isBlocked ? { ...decision, feedback: added } : { ...decision, content: added };
    },
    { prepend: true },
  );
}
