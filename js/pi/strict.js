// Connects strict mode to Pi.

/**
 * @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi
 * @param {import("./runtime.js").Runtime} runtime
 * @param {import("./conversation.js").PiConversation} conversation
 * @param {import("./request.js").Connecting} connecting
 */
export function blockMisses(pi, runtime, conversation, connecting) {
  pi.on(
    "tool_call",
    runtime.safely("strict mode", async ({ toolName, input, parentToolCallId }, ctx) => {
      if (!conversation.isFollowing || parentToolCallId) return;
      await connecting(ctx);
      const redirection = conversation.withTools().redirect(toolName, input);
      if (!redirection) return;
      runtime.record({ kind: "blocked", tool: toolName, rules: [redirection.rule] });
      return { block: true, reason: redirection.reason };
    }),
  );
}
