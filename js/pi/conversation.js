// Keeps the core's conversation in step with Pi's tools and current branch.
import { schemaText } from "../patch.js";
import { recall, recallSinceLastRun } from "./history.js";
import { agentDir } from "./settings.js";

/**
 * @import { ExtensionAPI, ExtensionContext, ToolInfo } from "@earendil-works/pi-coding-agent"
 * @import { Runtime } from "./runtime.js"
 */

/** @template T @param {T[]} before @param {T[]} now @param {(a: T, b: T) => boolean} same */
export const sameItems = (before, now, same) =>
  before.length === now.length && now.every((item, at) => same(before[at], item));

/** @param {ToolInfo} a @param {ToolInfo} b */
const sameTool = (a, b) =>
  a.parameters === b.parameters && a.name === b.name && a.exposure === b.exposure && a.description === b.description;

export class PiConversation {
  #pi;
  /** @type {{ all: ToolInfo[], active: string[] } | undefined} */
  #listed;
  #isListedForReply = false;
  /** While a model is out of scope nothing is followed, and the branch is read when one in scope next replies. */
  isFollowing = false;

  /** @param {ExtensionAPI} pi @param {Runtime} runtime @param {string} cwd */
  constructor(pi, runtime, cwd) {
    this.#pi = pi;
    this.core = new runtime.native.Conversation("pi", runtime.conversationSettings(), cwd);
    const stopFollowing = () => {
      this.isFollowing = false;
    };
    pi.on("session_start", stopFollowing);
    pi.on("session_tree", stopFollowing);
  }

  /** The core, with Pi's tools as they are now. */
  withTools() {
    const [all, active] = [this.#pi.getAllTools(), this.#pi.getActiveTools()];
    const listed = this.#listed;
    if (listed && sameItems(listed.all, all, sameTool) && sameItems(listed.active, active, Object.is)) return this.core;
    const tools = all.map(({ name, description, parameters, exposure, annotations, sourceInfo }) => ({
      name,
      description,
      parameters: schemaText(parameters),
      exposure,
      inactive: !active.includes(name),
      readOnly: annotations?.readOnlyHint === true,
      builtIn: sourceInfo.source === "builtin",
    }));
    this.core.setTools(tools, this.#pi.getSettings().codemode?.mode === "only", agentDir());
    this.#listed = { all, active };
    return this.core;
  }

  /** The same, for a request. Pi runs its reply with these tools, even if they change before it comes. */
  forRequest() {
    const core = this.withTools();
    this.#isListedForReply = true;
    return core;
  }

  /** The core, with the tools of the reply that begins and the branch so far. @param {ExtensionContext} ctx */
  follow(ctx) {
    const core = this.#isListedForReply ? this.core : this.withTools();
    this.#isListedForReply = false;
    if (this.isFollowing) return core;
    core.forget();
    core.instructions(ctx.getSystemPrompt());
    for (const entry of ctx.sessionManager.getBranch()) recall(core, entry);
    this.isFollowing = true;
    return core;
  }

  /** @param {string} text @param {ExtensionContext} ctx */
  prompt(text, ctx) {
    this.core.instructions(ctx.getSystemPrompt());
    recallSinceLastRun(this.core, ctx.sessionManager);
    this.core.prompt(text);
  }
}
