// The repair pipeline as a library. The types, with their docs, are in types/core.d.ts.
import { loadNative } from "./native.js";
import { schemaText, UNNAMED_TOOL, unpack, unusedId } from "./patch.js";

/**
 * @import * as Core from "./types/core.js"
 * @import { Block, Verdict } from "./types/native.js"
 */

/** @param {Core.Call} call @returns {Core.RunnableCall} */
const parsed = (call) =>
  typeof call.arguments === "string"
    ? { name: call.name, arguments: JSON.parse(call.arguments.trim() || "{}") }
    : /** @type {Core.RunnableCall} */ (call);

/**
 * @param {Core.Call & { id?: string }} call
 * @param {Verdict} verdict
 * @returns {Core.JudgedCall[]}
 */
function judged(call, { status, name = call.name, arguments: repaired, reason, rules, discard }) {
  const each = repaired ?? [discard ? {} : call.arguments];
  return each.map((args) => ({ id: call.id ?? "", name, arguments: args, status, ...(reason && { reason }), rules }));
}

/** @param {Core.Call} call @param {boolean} finished */
const untouched = (call, finished) =>
  finished
    ? judged({ ...call, ...parsed(call) }, { status: "unchanged", rules: [] })
    : judged(call, { status: "unjudged", rules: [] });

/** @type {typeof Core.createToolbox} */
export function createToolbox(tools, { recovery = true, cwd } = {}) {
  const native = loadNative();
  const specs = tools.map(({ name, parameters, readOnly }) => ({ name, parameters: schemaText(parameters), readOnly }));
  const toolbox = native.createToolbox(specs, recovery, cwd);

  return {
    repairCall(call) {
      const packed = toolbox.judgeCall(call.name, call.arguments);
      if (packed === null) return { status: "unchanged", calls: [parsed(call)], rules: [] };
      const { status, name = call.name, arguments: repaired = [], reason = "", rules } = unpack(packed);
      if (status === "refused" || status === "invalid") return { status, name, reason, rules };
      if (status !== "repaired") return /** @type {Core.Verdict} */ ({ status, rules });
      return { status, calls: repaired.map((args) => ({ name, arguments: args })), rules };
    },

    repairReply({ reasoning, text, calls: sent, finished = true }, history = []) {
      const prose = [reasoning ?? "", text ?? ""];
      /** @type {Block[]} */
      const blocks = [
        ["reasoning", prose[0]],
        ["text", prose[1]],
      ];
      for (const call of sent ?? []) blocks.push(["call", call.name ?? "", call.arguments]);
      const packed = toolbox.judgeReply(blocks, finished, (word) => history.filter((entry) => entry.includes(word)));
      const changes = packed === null ? [] : unpack(packed);

      const each = blocks.flatMap((_block, index) => {
        const { verdict, recovered = [] } = changes[index] ?? {};
        const call = sent?.[index - prose.length];
        return [
          ...(call ? (verdict ? judged(call, verdict) : untouched(call, finished)) : []),
          ...recovered.flatMap((found) => judged({ name: "", arguments: {} }, found)),
        ];
      });
      const ids = new Set();
      const calls = each.map((call) => ({ ...call, id: unusedId(ids, call.id), name: call.name || UNNAMED_TOOL }));
      return { reasoning: changes[0]?.text ?? prose[0], text: changes[1]?.text ?? prose[1], calls };
    },
  };
}
