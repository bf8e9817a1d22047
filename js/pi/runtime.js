// What the features share within one load of the extension. Module state would outlive `/reload`.
import { readSettings } from "./settings.js";

/**
 * @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent"
 * @import { Native } from "../native.js"
 * @import { Activity, ConversationSettings, Settings, StatusRow } from "../types/native.js"
 */

export class Runtime {
  /** Each setting's value by key, from `session_start` on. @type {Record<string, string | number | boolean>} */
  settings = {};
  /** Why this copy does nothing, if it does not. @type {string | undefined} */
  dormant;
  /** Hears what the features did. @type {(activity: Activity) => void} */
  record = () => {};
  /** Features add their rows to the status report. @type {((ctx: ExtensionContext) => StatusRow[] | Promise<StatusRow[]>)[]} */
  statusRows = [];

  #pi;
  /** @type {Settings | undefined} */
  #resolved;
  /** @type {{ settings: object, provider: string, model: string, isCovered: boolean } | undefined} */
  #asked;

  /**
   * @param {ExtensionAPI} pi
   * @param {Native} native
   * @param {import("./notices.js").Notice} notice
   */
  constructor(pi, native, notice) {
    this.#pi = pi;
    this.native = native;
    this.notice = notice;
    pi.on("session_start", () => {
      if (this.dormant) return;
      this.#resolved = readSettings(native, pi.getSettings());
      this.settings = this.#resolved.values();
      for (const text of this.#resolved.notices()) notice(text);
    });
  }

  /** The settings as the core holds them: the defaults until `session_start`. */
  get resolved() {
    return this.#resolved ?? new this.native.Settings("pi", {});
  }

  /** @returns {ConversationSettings} */
  conversationSettings() {
    return this.resolved.conversation();
  }

  /**
   * Starts a feature once the settings are known. They change only with a reload, which runs the factory again. Some
   * versions of Pi announce a start twice, and subscribing again would change the order of the hooks.
   * @param {(ctx: ExtensionContext) => void | Promise<void>} start
   */
  onceStarted(start) {
    const unsubscribe = this.#pi.on("session_start", (_event, ctx) => {
      unsubscribe();
      return start(ctx);
    });
  }

  /**
   * Whether a model is in scope. Every turn asks, so the last answer is kept until `settings` is replaced.
   * @param {string} [provider]
   * @param {string} [model]
   */
  covers(provider = "", model = "") {
    const { settings } = this;
    if (this.#asked?.settings !== settings || this.#asked.provider !== provider || this.#asked.model !== model) {
      this.#asked = { settings, provider, model, isCovered: this.#resolved?.covers(provider, model) ?? false };
    }
    return this.#asked.isCovered;
  }

  /** @param {string} feature */
  reportFault(feature) {
    this.notice(`An internal error in ${feature} left Pi to handle that step by itself.`);
  }

  /**
   * Wraps a hook so that a fault of ours leaves Pi as it would be without us. Pi would print the error, which can
   * quote the conversation, and would block a call whose `tool_call` hook throws.
   * @template Event, Result
   * @template [Context=ExtensionContext]
   * @param {string} feature
   * @param {(event: Event, ctx: Context) => Result} hook
   * @returns {(event: Event, ctx: Context) => Result | undefined}
   */
  safely(feature, hook) {
    const fail = () => void this.reportFault(feature);
    return (event, ctx) => {
      try {
        const result = hook(event, ctx);
        return result instanceof Promise ? /** @type {Result} */ (result.catch(fail)) : result;
      } catch {
        return fail();
      }
    };
  }
}
