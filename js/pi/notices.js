// Tells the user something once, in whatever mode Pi runs.

/** @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent" */

/**
 * @param {ExtensionAPI} pi
 * @returns {(text: string) => void} notices given before Pi has started wait until it has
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

  return (text) => {
    if (given.has(text)) return;
    given.add(text);
    if (context) show(context, text);
  };
}
