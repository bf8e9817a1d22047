// Tells the user something once, in whatever mode Pi runs.

/**
 * @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent"
 * @typedef {(text: string, options?: { always?: boolean }) => void} Notice `always`: even if it was given before
 */

/**
 * @param {ExtensionAPI} pi
 * @returns {Notice} notices given before Pi has started wait until it has
 */
export function createNotices(pi) {
  /** @type {Set<string>} */
  const given = new Set();
  /** @type {ExtensionContext | undefined} */
  let context;

  /** @param {ExtensionContext} ctx @param {string} text */
  function show(ctx, text) {
    const line = `pi-deepseek-tools: ${text}`;
    if (ctx.hasUI) ctx.ui.notify(line, "warning");
    else process.stderr.write(`${line}\n`);
  }

  pi.on("session_start", (_event, ctx) => {
    if (!context) for (const text of given) show(ctx, text);
    context = ctx;
  });

  return (text, { always = false } = {}) => {
    if (given.has(text) && !always) return;
    given.add(text);
    if (context) show(context, text);
  };
}
