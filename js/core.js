// The repair pipeline as a library. The types, with their docs, are in types/core.d.ts.
import { loadNative } from "./native.js";
import { schemaText, unpack } from "./patch.js";

/**
 * @import * as Core from "./types/core.js"
 * @import { SentBlock } from "./boundary.js"
 * @import { FinishedBlock, ListedTool } from "./types/native.js"
 */

const ONLY_REPAIR = {
  repairEnabled: true,
  runGuard: false,
  selectionGuidance: false,
  strictSerena: false,
  disabledRules: [],
};

/** @param {Core.Tool} given @param {number} index @returns {ListedTool[]} */
function listed(given, index) {
  /** @type {Partial<Core.PlainTool & Core.AnthropicTool & Core.McpTool & { type: string }>} */
  const tool = { ...given, ...Object(given).function, ...Object(given).custom };
  const isFunction = (tool.type ?? "function") === "function";
  if (typeof tool.name !== "string") {
    if (isFunction) throw new TypeError(`The tool at index ${index} has no name.`);
    // The provider runs it, and no call names it.
    return [];
  }
  // OpenAI lets a function without arguments leave its schema out. Another type of tool has one that we do not know.
  const schema =
    tool.parameters ?? tool.input_schema ?? tool.inputSchema ?? (isFunction ? { type: "object" } : undefined);
  return [
    { name: tool.name, parameters: schemaText(schema), readOnly: tool.readOnly ?? tool.annotations?.readOnlyHint },
  ];
}

/** @param {Core.AnyCall} given @returns {Core.Call & { id?: string }} the same object, if it is in the plain shape */
function plain(given) {
  if ("arguments" in given && given.arguments != null) return /** @type {Core.Call} */ (given);
  const { id, name, arguments: args, input } = { ...given, ...Object(given).function, ...Object(given).custom };
  return { id, name, arguments: args ?? input ?? {} };
}

/** @param {Core.Call} call @returns {Core.RunnableCall} */
const parsed = (call) =>
  typeof call.arguments === "string"
    ? { name: call.name, arguments: JSON.parse(call.arguments.trim() || "{}") }
    : /** @type {Core.RunnableCall} */ (call);

/** @param {FinishedBlock} block @param {Core.Call & { id?: string }} sent @returns {Core.JudgedCall} */
function judged({ call }, sent) {
  if (!call)
    return { id: sent.id ?? "", name: sent.name, arguments: parsed(sent).arguments, status: "unchanged", rules: [] };
  const { id, name, verdict } = call;
  const args = call.arguments ?? (verdict.status === "unchanged" ? parsed(sent) : sent).arguments;
  return { id, name, arguments: args, ...verdict };
}

/** @type {typeof Core.createToolbox} */
export function createToolbox(tools, { recovery = true, cwd } = {}) {
  const conversation = new (loadNative().Conversation)("library", { ...ONLY_REPAIR, recovery }, cwd);
  conversation.setTools(tools.flatMap(listed));

  return {
    repairCall(given) {
      const call = plain(given);
      const packed = conversation.judgeCall(call.name ?? "", call.arguments);
      if (packed === null) return { status: "unchanged", calls: [parsed(call)], rules: [] };
      const { name = call.name, arguments: repaired, verdict } = unpack(packed);
      const { status, reason = "", rules } = verdict;
      if (status === "refused" || status === "invalid") return { status, name, reason, rules };
      if (status === "unknown-tool" || status === "unjudged") return { status, rules };
      const calls = repaired.map((args) => ({ name, arguments: args }));
      return status === "asked" ? { status, name, reason, withheld: calls, rules } : { status, calls, rules };
    },

    repairReply({ reasoning, text, calls, finished = true }, history = []) {
      const prose = [reasoning ?? "", text ?? ""];
      const sent = calls?.map(plain) ?? [];
      /** @type {SentBlock[]} */
      const blocks = [
        ["reasoning", prose[0]],
        ["text", prose[1]],
      ];
      for (const call of sent) blocks.push(["call", call.id ?? "", call.name ?? "", call.arguments]);
      let packed;
      try {
        // Any of them may be the user's, which makes the core most careful.
        for (const entry of history) conversation.prompt(entry);
        packed = conversation.reply(blocks, { route: "", ending: finished ? "finished" : "aborted" });
      } finally {
        conversation.forget();
      }
      const answer = packed === null ? undefined : unpack(packed);

      /** @type {Core.JudgedReply} */
      const reply = { reasoning: "", text: "", calls: [] };
      /** @type {FinishedBlock[]} */
      const all = answer?.blocks ?? blocks.map((_block, source) => ({ source }));
      for (const block of all) {
        const { source = prose.length } = block;
        if (source === 0) reply.reasoning = block.reasoning ?? prose[0];
        else if (source === 1) reply.text = block.text ?? prose[1];
        else reply.calls.push(judged(block, sent[source - prose.length]));
      }
      if (answer?.question === undefined) return reply;
      const withheld = answer.withheld.flatMap(({ name = "", arguments: each }) =>
        each.map((args) => ({ name, arguments: args })),
      );
      return { ...reply, asked: { calls: withheld, message: answer.question } };
    },
  };
}
