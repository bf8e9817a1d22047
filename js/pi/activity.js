// Shows and stores what the features did: transcript lines, the footer and `/deepseek-tools`.

/**
 * @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent"
 * @import { Activity } from "../types/native.js"
 * @import { Runtime } from "./runtime.js"
 */

const NAME = "pi-deepseek-tools";
const FEATURE = "the status display";

/** Kept in the module, which outlives `/reload` and `/new`, so that each is given once. @type {Set<string>} */
const invitations = new Set();

/**
 * @param {ExtensionAPI} pi
 * @param {Runtime} runtime
 */
export function showActivity(pi, runtime) {
  const { native } = runtime;
  const log = new native.ActivityLog();
  /** @type {ExtensionContext | undefined} */
  let context;
  let hasFooter = false;

  /** @param {ExtensionContext} ctx */
  function showFooter(ctx) {
    const hadFooter = hasFooter;
    hasFooter = ctx.hasUI && runtime.covers(ctx.model?.provider, ctx.model?.id);
    if (hasFooter || hadFooter) ctx.ui.setStatus(NAME, hasFooter ? log.footer() : undefined);
  }

  /** @param {ExtensionContext} ctx */
  function showScope(ctx) {
    showFooter(ctx);
    const invitation = ctx.hasUI && ctx.model && runtime.resolved.invitation(ctx.model.provider, ctx.model.id);
    if (!invitation || invitations.has(invitation)) return;
    invitations.add(invitation);
    runtime.notice(invitation);
  }

  const recount = runtime.safely(FEATURE, (_event, ctx) => {
    context = ctx;
    const stored = ctx.sessionManager
      .getBranch()
      .flatMap((entry) => (entry.type === "custom" && entry.customType === NAME ? asJson(entry.data) : []));
    log.recount(stored);
    showScope(ctx);
  });
  pi.on("session_start", recount);
  pi.on("session_tree", recount);
  pi.on(
    "model_select",
    runtime.safely(FEATURE, (_event, ctx) => showScope(ctx)),
  );

  // A full disk must not undo the repair that is being recorded.
  const record = runtime.safely(FEATURE, (/** @type {Activity} */ activity, ctx) => {
    pi.appendEntry(NAME, JSON.parse(log.record(activity)));
    if (hasFooter && activity.kind === "repaired") ctx.ui.setStatus(NAME, log.footer());
  });
  runtime.record = (activity) => context && record(activity, context);

  pi.registerEntryRenderer(NAME, (entry, _options, theme) => {
    const stored = asJson(entry.data);
    if (native.transcriptLines(stored, 0).length === 0) return undefined;
    let drawn = { width: -1, lines: [""] };
    return {
      // Pi draws the whole transcript for every frame.
      render(width) {
        if (width !== drawn.width)
          drawn = { width, lines: native.transcriptLines(stored, width).map((line) => theme.fg("dim", line)) };
        return drawn.lines;
      },
      invalidate() {},
    };
  });

  pi.registerCommand("deepseek-tools", {
    description: "Show what pi-deepseek-tools did, or switch it on or off for this model",
    getArgumentCompletions: async (typed) => (await import("./command.js")).completeArgument(typed),
    async handler(argument, ctx) {
      await (await import("./command.js")).runCommand(argument, { pi, runtime, log, ctx });
      showFooter(ctx);
    },
  });
}

/** @param {unknown} data */
const asJson = (data) => JSON.stringify(data ?? null);
