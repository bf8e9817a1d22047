// Appends the guidance to each request as it leaves. Pi does not store it, so no other model ever sees it.

/**
 * @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent"
 * @import { Tools } from "./navigation.js"
 * @import { Runtime } from "./runtime.js"
 */

/** @typedef {string | { type?: string, text?: string }[] | undefined} Content */
/** @typedef {{ role?: string, content?: Content }[]} Messages */
/**
 * The parts of the providers' payloads that hold a model's name or a system prompt.
 * @typedef {object} Payload
 * @property {string} [model]
 * @property {Messages} [messages]
 * @property {Messages} [input]
 * @property {Content} [system]
 * @property {string} [system_instruction]
 * @property {{ systemInstruction?: string }} [config]
 * @property {{ messages: Messages }} [context]
 */

/**
 * Extends the last block of text rather than adding one, so that a cache marker still covers the whole prompt.
 * @param {Content} content
 * @param {string} text
 * @returns {Content}
 */
function append(content, text) {
  if (!Array.isArray(content)) return content ? `${content}\n\n${text}` : text;
  const last = content.findLastIndex((block) => block.text !== undefined);
  return content.with(last, { ...content[last], text: `${content[last].text}\n\n${text}` });
}

/** @param {Messages} messages @param {string} text */
function inMessages(messages, text) {
  const first = messages[0];
  const isPrompt = first?.role === "system" || first?.role === "developer";
  if (!isPrompt || first.content === undefined) return [{ role: "system", content: text }, ...messages];
  return messages.with(0, { ...first, content: append(first.content, text) });
}

/**
 * The fields of a payload that change. Parts of a payload can be Pi's own objects, so they are copied.
 * @param {Payload} payload
 * @param {string} api
 * @param {string} text
 */
function changes({ messages, input, system, system_instruction, config, context }, api, text) {
  switch (api) {
    case "anthropic-messages":
      return { system: system ? append(system, text) : [{ type: "text", text }] };
    case "bedrock-converse-stream":
      return { system: system ? append(system, text) : [{ text }] };
    case "google-generative-ai":
    case "google-vertex":
      return { config: { ...config, systemInstruction: append(config?.systemInstruction, text) } };
    case "google-interactions":
      return { system_instruction: append(system_instruction, text) };
    default:
      if (system) return { system: append(system, text) };
      if (Array.isArray(messages)) return { messages: inMessages(messages, text) };
      if (Array.isArray(input)) return { input: inMessages(input, text) };
      return context?.messages && { context: { ...context, messages: inMessages(context.messages, text) } };
  }
}

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 * @param {Tools} tools
 */
export function addGuidance(pi, runtime, tools) {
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
  function guide(payload, api) {
    const { guidance } = tools.current();
    return guidance ? { ...payload, ...changes(payload, api, guidance) } : undefined;
  }

  pi.on(
    "before_provider_request",
    runtime.safely("guidance", (event, ctx) => {
      const payload = /** @type {Payload} */ (event.payload);
      const model = coveredModel(payload, ctx);
      if (!model) return;
      return tools.connecting(ctx)?.then(() => guide(payload, model.api)) ?? guide(payload, model.api);
    }),
  );
}
