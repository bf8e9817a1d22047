// Changes each request as it leaves: guidance goes in, and unusable patterns go out. Pi stores neither change, so no
// other model ever sees them.
import { usableSchema } from "../patch.js";
import { withGuidance, withSchema } from "./payload.js";

/**
 * @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent"
 * @import { PiConversation } from "./conversation.js"
 * @import { Payload } from "./payload.js"
 * @import { Runtime } from "./runtime.js"
 * @typedef {(ctx: ExtensionContext) => Promise<void> | undefined} Connecting what to wait for before Serena is looked for
 */

/** @param {ExtensionAPI} pi @param {Runtime} runtime @param {PiConversation} conversation @returns {Connecting} */
export function waitOnce(pi, { native }, conversation) {
  let hasWaited = false;
  return (ctx) => {
    if (hasWaited) return;
    hasWaited = true;
    const isFound = () => conversation.withTools().serena() !== null;
    if (isFound() || !conversation.core.hasGateway() || pi.getPendingNamespaces?.().length === 0) return;
    return import("./connecting.js").then(({ waitForServers }) => waitForServers(pi, native, ctx, isFound));
  };
}

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 * @param {PiConversation} conversation
 * @param {Connecting} connecting
 */
export function reviseRequests(pi, runtime, conversation, connecting) {
  /** @type {Map<string, NonNullable<ExtensionContext["model"]>[]>} */
  const modelsById = new Map();

  /**
   * The model that a request goes to, if it is in scope. That is not the selected one when a virtual model routes
   * the request, and then the payload's id is all there is to go by.
   * @param {Payload} payload
   * @param {ExtensionContext} ctx
   */
  function coveredModel({ model: id }, ctx) {
    const selected = ctx.model;
    if (id && id !== selected?.id) {
      const models = modelsById.get(id) ?? ctx.modelRegistry.getAvailable().filter((model) => model.id === id);
      modelsById.set(id, models);
      if (models.length > 0)
        return models.every(({ provider }) => runtime.covers(provider, id)) ? models[0] : undefined;
    }
    return runtime.covers(selected?.provider, selected?.id) ? selected : undefined;
  }

  /** @param {Payload} payload @param {string} api */
  function revise(payload, api) {
    const core = conversation.forRequest();
    const guidance = core.guidance();
    const guided = guidance ? { ...payload, ...withGuidance(payload, api, guidance) } : undefined;
    if (!Array.isArray(payload.tools) || !core.prunesSchemas()) return guided;
    const tools = payload.tools.map((tool) => withSchema(tool, (schema) => usableSchema(runtime.native, schema)));
    return { ...(guided ?? payload), tools };
  }

  pi.on(
    "before_provider_request",
    runtime.safely("guidance", (event, ctx) => {
      const payload = /** @type {Payload} */ (event.payload);
      const model = coveredModel(payload, ctx);
      if (!model) return;
      const waiting = runtime.settings.selectionGuidance ? connecting(ctx) : undefined;
      return waiting?.then(() => revise(payload, model.api)) ?? revise(payload, model.api);
    }),
  );
}
