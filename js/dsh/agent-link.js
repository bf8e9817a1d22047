// Ties one of DSH's agents to its conversation in the core.
import { schemaText, usableSchema } from "../patch.js";
import { hearInput, recall } from "./messages.js";

/**
 * @import { Agent } from "@deepseek-ai/dsh-agent"
 * @import { GenerateOptions, ResolvedRetryPolicy, ToolSchema } from "@deepseek-ai/dsh-llm"
 * @import { Native } from "../native.js"
 * @import { ConversationSettings, GuardStep } from "../types/native.js"
 *
 * @typedef {object} Plugin
 * @property {Native} native
 * @property {ConversationSettings} settings
 * @property {(text: string) => void} notice
 * @property {<T>(ask: () => T) => T | undefined} safely gives nothing if the core fails
 * @property {(provider: string) => ResolvedRetryPolicy | undefined} retryPolicy
 */

export class AgentLink {
  /** Why calls of the latest reply must not run, by id. @type {Map<string, string>} */
  objections = new Map();
  /** What is to follow the latest reply, which ended as an error. @type {GuardStep | undefined} */
  afterError;
  /** DSH tries to compact again before each step, so this lasts until a summary is good. */
  deadSummaries = 0;
  /** The ids of the latest request's messages. @type {Set<string> | undefined} */
  #heard;
  /** Repair checks the patterns that the request leaves out. @type {Map<string, string>} */
  #wholeSchemas = new Map();

  /** @param {Plugin} plugin @param {Agent} agent */
  constructor(plugin, agent) {
    this.plugin = plugin;
    this.agent = agent;
    this.conversation = new plugin.native.Conversation("dsh", plugin.settings, agent.session.header.cwd);
  }

  /** @param {readonly ToolSchema[]} tools */
  #setTools(tools) {
    const listed = tools.map(({ name, description, parameters }) => ({
      name,
      description,
      parameters: this.#wholeSchemas.get(name) ?? schemaText(parameters),
    }));
    this.conversation.setTools(listed);
  }

  /** The tools as the provider is to get them, and guidance on them. @param {ToolSchema[]} tools */
  offer(tools) {
    this.#wholeSchemas.clear();
    this.#setTools(tools);
    const prune = (/** @type {ToolSchema} */ tool) => {
      this.#wholeSchemas.set(tool.name, schemaText(tool.parameters));
      return { ...tool, parameters: usableSchema(this.plugin.native, tool.parameters) };
    };
    const { conversation } = this;
    return { tools: conversation.prunesSchemas() ? tools.map(prune) : tools, guidance: conversation.guidance() };
  }

  /**
   * The first request brings the stored conversation. After that, replies and results are heard as they happen.
   * @param {GenerateOptions} request
   */
  hearRequest({ tools = [], system, messages }) {
    this.objections.clear();
    this.afterError = undefined;
    this.#setTools(tools);
    if (system) this.conversation.instructions(system);
    for (const message of messages) {
      const isInput = message.source.kind !== "model" && message.source.kind !== "tool";
      if (!this.#heard) recall(this.conversation, message);
      else if (isInput && !this.#heard.has(message.id)) hearInput(this.conversation, message);
    }
    this.#heard = new Set(messages.map(({ id }) => id));
    return this;
  }
}
