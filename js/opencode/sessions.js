// One conversation for each session whose model is in scope.

/**
 * @import { Native } from "../native.js"
 * @import { Conversation, Settings } from "../types/native.js"
 * @typedef {import("@opencode/plugin").Plugin.Context} Context
 *
 * @typedef {object} Session
 * @property {Conversation} conversation
 * @property {string} route `provider/model`
 * @property {import("@opencode/plugin/promise/session").SessionContext} [unsent] a request that may still change
 * @property {Set<string>} offered the names of the latest request's tools
 * @property {"awaited" | "heard" | "unread" | "left"} reply what has become of that request's reply
 * @property {string} [lastMessageID] of that request
 * @property {Map<string, import("../types/native.js").Omission>} omissions by the id of a message of ours
 */

/** Past it, the one that has waited longest is dropped, to be rebuilt from its messages. */
const MOST_SESSIONS = 64;

export class Sessions {
  /** The latest last. @type {Map<string, Session>} */
  #sessions = new Map();
  /** The errors that a session's calls get in place of running, by id. @type {Map<string, Record<string, string>>} */
  objections = new Map();
  #warned = new Set();
  #log;

  /** @param {Context} ctx @param {Native} native @param {Settings} settings @param {(text: string) => void} log */
  constructor(ctx, native, settings, log) {
    this.ctx = ctx;
    this.native = native;
    this.settings = settings;
    this.#log = log;
  }

  /** @param {string} sessionID */
  get(sessionID) {
    return this.#sessions.get(sessionID);
  }

  /** @param {string} sessionID @param {{ providerID: string, id: string }} model */
  open(sessionID, { providerID, id }) {
    const known = this.get(sessionID);
    this.close(sessionID);
    const { directory, workspaceID } = this.ctx.location;
    // A workspace's files can be on another machine.
    const cwd = workspaceID ? null : directory;
    /** @type {Session} */
    const session = known ?? {
      conversation: new this.native.Conversation("opencode", this.settings.conversation(), cwd),
      route: "",
      offered: new Set(),
      reply: "left",
      omissions: new Map(),
    };
    session.route = `${providerID}/${id}`;
    this.#sessions.set(sessionID, session);
    if (this.#sessions.size > MOST_SESSIONS) this.close([...this.#sessions.keys()][0]);
    return session;
  }

  /** @param {string} sessionID */
  close(sessionID) {
    this.#sessions.delete(sessionID);
  }

  /** Each text is logged once. @param {string} text */
  warn(text) {
    if (!this.#warned.has(text)) this.#log(text);
    this.#warned.add(text);
  }

  /**
   * A fault of ours leaves the event to OpenCode. Its message could quote the conversation.
   * @template T
   * @param {string} what
   * @param {() => T | Promise<T>} work
   */
  async safely(what, work) {
    try {
      return await work();
    } catch {
      return void this.warn(`An internal error: ${what} was left to OpenCode.`);
    }
  }
}
