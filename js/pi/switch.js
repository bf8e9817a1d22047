// `/deepseek-tools on` and `off`: changes the scope, and saves it as Pi saves its own settings.
import { existsSync, mkdirSync, readFileSync, rmdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ourVariables, settingsText, userSettingsPath } from "./settings.js";

/**
 * @import { ExtensionContext } from "@earendil-works/pi-coding-agent"
 * @import { Runtime } from "./runtime.js"
 * @typedef {{ text: string, level: "info" | "warning" | "error" }} Answer
 */

/** Pi locks with proper-lockfile: a folder beside the file, which counts as abandoned at this age. */
const STALE_LOCK_MS = 10_000;
const LOCK_TRIES = 50;
const LOCK_PAUSE_MS = 20;

/** Bytes that are not UTF-8 would not survive being written back. */
const EXACT_UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/**
 * @param {Runtime} runtime
 * @param {ExtensionContext} ctx
 * @param {boolean} on
 * @returns {Promise<Answer>}
 */
export async function switchModel(runtime, ctx, on) {
  const { model } = ctx;
  if (!model) return { text: "No model is selected.", level: "error" };
  const path = userSettingsPath();
  const merged = ctx.isProjectTrusted() ? settingsText(join(ctx.cwd, ".pi", "settings.json")) : undefined;
  const change = (/** @type {string} */ user) =>
    runtime.resolved.switchModel(model.provider, model.id, on, { variables: ourVariables(), merged, user });

  const { message, isOverridden, file, fault } = await whileLocked(path, () => {
    const switched = change(existsSync(path) ? EXACT_UTF8.decode(readFileSync(path)) : "");
    // In place, so that links and permissions stay.
    if (switched.file) writeFileSync(path, switched.file);
    return switched;
  }).catch((error) => ({ ...change(""), fault: error.code === "EEXIST" ? "it is locked" : String(error.code) }));
  runtime.settings = runtime.resolved.values();

  if (fault) return { text: `${message} The choice was not saved in ${path}: ${fault}.`, level: "warning" };
  return {
    text: file ? `${message} The choice is saved in ${path}.` : message,
    level: isOverridden ? "warning" : "info",
  };
}

/**
 * @template Result
 * @param {string} path
 * @param {() => Result} work does not wait, since Pi blocks this thread while it waits for the lock
 */
async function whileLocked(path, work) {
  const lock = `${path}.lock`;
  mkdirSync(dirname(path), { recursive: true });
  for (let tries = 1; ; tries++) {
    const held = statSync(lock, { throwIfNoEntry: false });
    try {
      if (held && Date.now() - held.mtimeMs > STALE_LOCK_MS) rmdirSync(lock);
      mkdirSync(lock);
      break;
    } catch (error) {
      if (tries === LOCK_TRIES) throw error;
      await sleep(LOCK_PAUSE_MS);
    }
  }
  try {
    return work();
  } finally {
    rmdirSync(lock);
  }
}
