// Repairs a reply in `llm/stream`, the last point at which DSH lets a call change.
import { UNNAMED_TOOL, unpack, unusedId } from "../patch.js";

/**
 * @import { Context } from "@deepseek-ai/cordis"
 * @import { CallId, ContentBlock, GenerateOptions, StreamChunk, ToolCallBlock } from "@deepseek-ai/dsh-llm"
 * @import { HostRepair } from "../host-repair.js"
 * @import { Block, Verdict } from "../types/native.js"
 * @typedef {Extract<StreamChunk, { type: "block-end" }>} End
 * @typedef {Extract<StreamChunk, { type: "finish" }>} Finish
 * @typedef {ToolCallBlock & { refusal?: string }} Call
 */

/** @param {Context} ctx @param {HostRepair} repair @param {(text: string) => void} notice */
export function repairCalls(ctx, repair, notice) {
  /** Why calls of a session's latest reply must not run, by call id. @type {Map<string | undefined, Map<string, string>>} */
  const refusals = new Map();
  ctx.tools.guard(({ agent, callId }) => refusals.get(agent?.session.id)?.get(callId));

  /**
   * DSH takes a block's content from its end, so only the ends wait for the whole reply.
   * @param {GenerateOptions} request
   * @param {AsyncIterable<StreamChunk>} stream
   * @returns {AsyncIterable<StreamChunk>}
   */
  async function* watch(request, stream) {
    /** @type {End[]} */
    const ends = [];
    for await (const chunk of stream) {
      if (chunk.type === "block-end") ends.push(chunk);
      else if (chunk.type === "finish") yield* conclude(request, ends.splice(0), chunk);
      else yield chunk;
    }
    yield* ends;
  }

  /** @param {GenerateOptions} request @param {End[]} ends @param {Finish} finish @returns {StreamChunk[]} */
  function conclude(request, ends, finish) {
    if (finish.reason.kind !== "stop" && finish.reason.kind !== "tool-calls") return [...ends, finish];
    try {
      const cwd = request.sessionId && ctx.get("sessions")?.get(request.sessionId)?.header.cwd;
      const { prose, calls } = revise(
        repair,
        request,
        ends.toSorted((a, b) => a.index - b.index),
        cwd,
      );
      const refused = calls.flatMap(({ id, refusal }) => (refusal ? [/** @type {const} */ ([id, refusal])] : []));
      if (refused.length > 0) refusals.set(request.sessionId, new Map(refused));
      const reason = calls.length > 0 ? /** @type {const} */ ({ kind: "tool-calls" }) : finish.reason;
      return [...prose, ...callChunks(calls, ends), { ...finish, reason }];
    } catch {
      notice("An internal error in repair left DSH to handle that reply by itself.");
      return [...ends, finish];
    }
  }

  ctx.on("llm/stream", (request, next) => {
    if (request.purpose) return next();
    refusals.delete(request.sessionId);
    return request.tools?.length && repair.scope.covers(request.provider, request.model)
      ? watch(request, next())
      : next();
  });
}

/**
 * @param {HostRepair} repair
 * @param {GenerateOptions} request
 * @param {End[]} ends
 * @param {string} [cwd]
 * @returns {{ prose: End[], calls: Call[] }} the calls in the order in which they are to run
 */
function revise(repair, { tools = [], messages, system = "" }, ends, cwd) {
  const history = (/** @type {string} */ word) =>
    [system, ...messages.flatMap(({ role, content }) => quotable(content, role))].filter((text) => text.includes(word));
  const packed = repair.toolbox(tools, cwd).judgeReply(
    ends.map(({ block }) => describe(block)),
    true,
    history,
  );
  const changes = packed === null ? [] : unpack(packed);

  const prose = ends.flatMap((end, at) => {
    if (end.block.type === "tool-call") return [];
    const text = changes[at]?.text;
    return text === undefined ? end : { ...end, block: { ...end.block, text } };
  });
  const calls = ends.flatMap(({ block }, at) => [
    ...(block.type === "tool-call" ? apply(changes[at]?.verdict, block) : []),
    ...(changes[at]?.recovered?.flatMap((verdict) => apply(verdict)) ?? []),
  ]);
  // A refusal finds its call by id, so no two may share one.
  const ids = new Set();
  const claim = (/** @type {CallId} */ id) => /** @type {CallId} */ (unusedId(ids, id));
  return {
    prose,
    calls: calls.map((call) => ({ ...call, id: claim(call.id), name: call.name || UNNAMED_TOOL })),
  };
}

/** @param {ContentBlock} block @returns {Block} */
function describe(block) {
  if (block.type === "tool-call") return ["call", block.name, block.arguments];
  return block.type === "text" || block.type === "reasoning" ? [block.type, block.text] : ["text", ""];
}

/**
 * The texts that a reply could be quoting: all but the model's own prose.
 * @param {readonly ContentBlock[]} blocks
 * @param {string} role
 * @returns {string[]}
 */
function quotable(blocks, role) {
  return blocks.flatMap((block) => {
    if (block.type === "tool-result") return quotable(block.content, role);
    if (block.type === "tool-call") return stringsIn(block.arguments);
    return block.type === "text" && role !== "assistant" ? block.text : [];
  });
}

/** @param {string} json */
function stringsIn(json) {
  /** @type {string[]} */
  const found = [];
  try {
    JSON.parse(json, (_key, value) => typeof value === "string" && found.push(value));
  } catch {
    // That call never ran.
  }
  return found;
}

const NO_ID = /** @type {CallId} */ ("");

/** @param {Verdict | undefined} verdict @param {ToolCallBlock} sent @returns {Call[]} */
function apply(verdict, sent = { type: "tool-call", id: NO_ID, name: "", arguments: "{}" }) {
  if (!verdict) return [sent];
  const { name = sent.name, status, reason, discard } = verdict;
  const each = verdict.arguments?.map((args) => JSON.stringify(args)) ?? [discard ? "{}" : sent.arguments];
  const refusal = status === "refused" ? reason : undefined;
  return each.map((text, at) => ({ ...sent, id: at === 0 ? sent.id : NO_ID, name, arguments: text, refusal }));
}

/**
 * DSH runs calls in the order in which their blocks began, so the calls fill the begun blocks first.
 * @param {Call[]} calls
 * @param {End[]} ends
 * @returns {StreamChunk[]}
 */
function callChunks(calls, ends) {
  const begun = ends.flatMap(({ index, block }) => (block.type === "tool-call" ? index : [])).sort((a, b) => a - b);
  const firstFree = Math.max(-1, ...ends.map(({ index }) => index)) + 1;
  return calls.flatMap(({ refusal: _refusal, ...block }, at) => {
    const index = begun[at] ?? firstFree + at - begun.length;
    /** @type {StreamChunk} */
    const end = { type: "block-end", index, block };
    return at < begun.length ? [end] : [{ type: "block-start", index, blockType: "tool-call" }, end];
  });
}
