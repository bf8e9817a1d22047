// Carries out the core's steps with the host's `fetch`, which brings its proxy settings.
import { setTimeout as sleep } from "node:timers/promises";

/** @import { WebCall, WebClient, WebEnding, WebInstruction, WebKeys, WebService } from "../types/native.js" */

/**
 * @typedef {object} KeyStore
 * @property {(name: string) => Promise<string | undefined>} [variable] the environment, unless given
 * @property {() => Promise<Omit<WebKeys, "variables">>} [providers]
 */

/** @type {WebService[]} */
export const SERVICES = ["deepseek", "zhihu"];

/** DeepSeek's search as it backs a host's own search tool. */
export const SEARCH_PROVIDER = /** @type {const} */ ({ name: "deepseek_provider", service: "deepseek" });

export class WebTools {
  #store;

  /** @param {WebClient} client @param {KeyStore} store */
  constructor(client, store) {
    this.client = client;
    this.#store = store;
  }

  /** @param {WebService} service @returns {Promise<WebKeys>} */
  async keys(service) {
    const { variable = async (name) => process.env[name], providers } = this.#store;
    const entries = this.client.keyVariables(service).map(async (name) => [name, (await variable(name)) ?? null]);
    return { variables: Object.fromEntries(await Promise.all(entries)), ...(await providers?.()) };
  }

  /** @param {string[]} registered */
  async logStart(registered) {
    for (const service of SERVICES) this.client.logService(service, await this.keys(service));
    this.client.logStart(registered);
  }

  /**
   * @param {{ name: string, service: WebService, permit?: (resources: string[]) => Promise<void> }} tool
   *   `permit` rejects if the host's rules, or the user, do not allow the call
   * @param {unknown} args
   * @param {AbortSignal} [signal]
   * @param {(text: string) => void} [onProgress]
   * @returns {Promise<Extract<WebInstruction, { step: "done" | "failed" }>>}
   */
  async run({ name, service, permit }, args, signal = new AbortController().signal, onProgress = undefined) {
    const call = this.client.start(name, JSON.stringify(args ?? {}), await this.keys(service));
    const resources = call.resources();
    if (resources.length > 0) await permit?.(resources);
    /** @type {WebEnding} */
    let ending = "complete";
    for (;;) {
      const step = call.next(signal.aborted ? "cancelled" : ending);
      if (step.step === "wait") await sleep(step.ms, undefined, { signal }).catch(() => {});
      else if (step.step === "send") ending = await send(call, step, signal, onProgress);
      else return step;
    }
  }

  /**
   * `run` for a host that takes a failure as an exception.
   * @param {Parameters<WebTools["run"]>} args
   */
  async output(...args) {
    const outcome = await this.run(...args);
    if (outcome.step === "failed") throw new Error(outcome.text);
    return outcome.output;
  }
}

/**
 * @param {WebCall} call
 * @param {Extract<WebInstruction, { step: "send" }>} request
 * @param {AbortSignal} signal
 * @param {(text: string) => void} [onProgress]
 * @returns {Promise<WebEnding>}
 */
async function send(call, { url, timeoutMs, method, headers, body }, signal, onProgress) {
  const attempt = new AbortController();
  const timer = setTimeout(() => attempt.abort(), timeoutMs);
  try {
    const either = AbortSignal.any([signal, attempt.signal]);
    const response = await fetch(url, { method, headers, body, redirect: "manual", signal: either });
    call.receiveHead(response.status, response.headers.get("retry-after"));
    for await (const bytes of response.body ?? []) {
      if (!call.receive(bytes)) break;
      const progress = onProgress && call.progress();
      if (progress) onProgress(progress);
    }
    return "complete";
  } catch {
    // The error's text can quote the request's headers.
    return attempt.signal.aborted ? "timedOut" : "broken";
  } finally {
    clearTimeout(timer);
    attempt.abort();
  }
}
