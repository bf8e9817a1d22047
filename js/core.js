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

/** @type {typeof Core.createToolbox} */
export function createToolbox(tools, { recovery = true, cwd } = {}) {
  const native = loadNative();
  const specs = tools.map(({ name, parameters, readOnly }) => ({ name, parameters: schemaText(parameters), readOnly }));
  const toolbox = new native.Toolbox(specs, recovery, cwd);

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
      const revision = packed === null ? { texts: [], calls: [], recovered: [] } : unpack(packed);

      const verdicts = new Map(revision.calls);
      const listed = (sent ?? []).map((call, position) => {
        const verdict = verdicts.get(prose.length + position);
        if (verdict) return judged(call, verdict);
        return judged(finished ? { ...call, ...parsed(call) } : call, {
          status: finished ? "unchanged" : "unjudged",
          rules: [],
        });
      });
      const byBlock = [...prose.map(() => /** @type {Core.JudgedCall[]} */ ([])), ...listed];
      for (const [index, verdict] of revision.recovered)
        byBlock[index].push(...judged({ name: "", arguments: {} }, verdict));
      for (const [index, revised] of revision.texts) prose[index] = revised;

      const ids = new Set();
      const calls = byBlock
        .flat()
        .map((call) => ({ ...call, id: unusedId(ids, call.id), name: call.name || UNNAMED_TOOL }));
      return { reasoning: prose[0], text: prose[1], calls };
    },
  };
}
