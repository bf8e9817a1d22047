// Where each provider's API keeps the system prompt and the tools' schemas in a request.

/** @typedef {string | { type?: string, text?: string }[] | undefined} Content */
/** @typedef {{ role?: string, content?: Content }[]} Messages */
/** @typedef {{ function?: Declaration, parameters?: object, input_schema?: object }} Declaration */
/**
 * The parts of the providers' payloads that hold a model's name, its tools or a system prompt.
 * @typedef {object} Payload
 * @property {string} [model]
 * @property {Declaration[]} [tools]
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
  if (last < 0) return [...content, { type: "text", text }];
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
export function withGuidance({ messages, input, system, system_instruction, config, context }, api, text) {
  switch (api) {
    case "anthropic-messages":
      return { system: system ? append(system, text) : [{ type: "text", text }] };
    case "bedrock-converse-stream":
      return { system: system?.length ? append(system, text) : [{ text }] };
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
 * A copy of a tool's declaration with another schema, in OpenAI's two forms and Anthropic's.
 * @param {Declaration} tool
 * @param {(schema: object) => object} change
 * @returns {Declaration}
 */
export function withSchema(tool, change) {
  if (tool.function) return { ...tool, function: withSchema(tool.function, change) };
  if (tool.parameters) return { ...tool, parameters: change(tool.parameters) };
  return tool.input_schema ? { ...tool, input_schema: change(tool.input_schema) } : tool;
}
