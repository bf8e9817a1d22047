// Tells whole recordings to the core, as Pi's adapter would, and notes where it would interfere with what went well.
import { isDeepStrictEqual } from "node:util";
import { writeFiles } from "../../__test__/support/sandbox.js";
import { loadNative } from "../../js/native.js";
import { unpack } from "../../js/patch.js";
import { asPiRuns, hasOnlyOwnFields, PI_TOOLS } from "./pi-tools.js";
import { callsOf, endsRun, exchangesOf, proseOf, TAGS } from "./recordings.js";
import { compact, edited, editsOf, ShownFiles, scratchName } from "./shown-files.js";

/**
 * @import { AssistantMessage, ToolCall } from "@earendil-works/pi-ai"
 * @import { Recording } from "./recordings.js"
 * @typedef {{ measure: keyof typeof MEASURES, where: string, cause?: string }} Check It is harm if it has a cause.
 */

export const MEASURES = {
  call: "Calls that ran and would be refused, asked about or changed",
  answer: "Final answers that would be changed or followed by a request",
  run: "Finished runs that would be stopped",
  tag: "Final answers that would only lose a stray think tag",
  cut: "Finished runs with a reply that would be cut where it repeats itself, and resumed",
};

const NOT_RUN = /^(?:Validation failed|Tool .* not found|Operation aborted)/;

/** @param {string} [cwd] */
function conversationWith(tools, cwd) {
  const native = loadNative();
  const conversation = new native.Conversation("pi", new native.Settings("pi", {}).conversation(), cwd);
  conversation.setTools(listed(tools));
  return conversation;
}

const listed = (tools) =>
  Array.from(tools.values(), ({ name, parameters }) => ({
    name,
    parameters: JSON.stringify(parameters ?? {}),
    builtIn: PI_TOOLS.has(name),
  }));

/** Why a call would not do what it did. @param {ToolCall} sent */
function interference(sent, name, args, { status, rules }) {
  if (status === "refused" || status === "asked") return `${status} (${rules.join(", ")})`;
  const isSame =
    name === sent.name && (!args || isDeepStrictEqual(asPiRuns(name, args), asPiRuns(name, sent.arguments)));
  return isSame ? undefined : `changed (${rules.join(", ")})`;
}

/** @param {AssistantMessage} reply @param {import("../../js/types/native.js").FinishedBlock[]} blocks */
function losesOnlyThinkTags(reply, blocks) {
  const text = blocks.map(({ text, source }) => text ?? reply.content[source]?.text ?? "").join("");
  const [before, after] = [proseOf(reply), text].map((prose) => prose.replace(/<\/?think>|\s/g, ""));
  return before === after && text !== proseOf(reply) && !blocks.some(({ call }) => call);
}

/** @param {AssistantMessage} reply */
function hear(conversation, reply) {
  const blocks = reply.content.map((block) => {
    if (block.type === "toolCall") return ["call", block.id ?? "", block.name ?? "", block.arguments ?? {}];
    return block.type === "thinking" ? ["reasoning", block.thinking ?? ""] : ["text", block.text ?? ""];
  });
  // The stream ends at the chunk that shows it to have run away.
  blocks.some(([kind, text]) => kind !== "call" && conversation.chunk(text, kind === "reasoning"));
  const ending = ["length", "aborted", "error"].includes(reply.stopReason) ? reply.stopReason : "finished";
  const packed = conversation.reply(blocks, {
    route: `${reply.provider}/${reply.model}`,
    ending,
    error: reply.errorMessage,
  });
  return packed ? unpack(packed) : {};
}

/**
 * The conversation has no folder, so that no recorded path is looked at. A write or an edit is judged once more in
 * `scratch`, on its file as the recording shows it.
 */
function fileJudge(/** @type {string} */ scratch) {
  const conversation = conversationWith(PI_TOOLS, scratch);
  return (/** @type {ToolCall} */ { name, arguments: args }, /** @type {string | undefined} */ known) => {
    const edits = name === "edit" && editsOf(args);
    const fits =
      known && (edits ? edited(known, edits) !== undefined : name === "write" && hasOnlyOwnFields(name, args));
    if (!fits || TAGS.test(JSON.stringify(args))) return undefined;
    const path = scratchName(args.path);
    const call = { name, arguments: edits ? { path, edits } : { ...args, path } };
    writeFiles(scratch, { [path]: compact(known) });
    const packed = conversation.judgeCall(name, call.arguments);
    const judged = packed && unpack(packed);
    return judged ? interference(call, name, judged.arguments[0], judged.verdict) : undefined;
  };
}

/**
 * @param {string} scratch an empty folder
 * @param {(reply: AssistantMessage) => boolean} isMeasured
 * @returns {(recording: Recording, faulty: Set<number>) => Generator<Check>} `faulty` holds indexes of messages
 */
export function harmChecker(scratch, isMeasured) {
  const onItsFile = fileJudge(scratch);
  return function* ({ file, messages }, faulty) {
    const [exchanges, files] = [exchangesOf(messages), new ShownFiles()];
    const conversation = conversationWith(PI_TOOLS);
    const declared = new Map();
    let [judged, counts, run] = [new Map(), false, {}];

    for (const [index, message] of messages.entries()) {
      const where = `${file}, message ${index + 1}`;
      if (message.role === "system") {
        for (const { name } of message.toolsRemoved ?? []) declared.delete(name);
        for (const tool of message.toolsAdded ?? []) declared.set(tool.name, tool);
        if (declared.size > 0) conversation.setTools(listed(declared));
      } else if (message.role === "compactionSummary") {
        conversation.compacted();
      } else if (message.role === "user") {
        conversation.prompt(proseOf(message));
        run = {};
      } else if (message.role === "assistant") {
        const { step, blocks } = hear(conversation, message);
        const calls = blocks?.filter(({ call, source }) => call && source !== undefined) ?? [];
        judged = new Map(calls.map(({ call, source }) => [message.content[source].id, call]));
        counts = isMeasured(message);
        if (step) run[step.action] ??= `${step.rule} at message ${index + 1}`;
        const isAnswer = message.stopReason === "stop" && callsOf(message).length === 0 && !faulty.has(index);
        if (!counts || !isAnswer || !endsRun(messages, index)) continue;
        const isTidied = blocks && losesOnlyThinkTags(message, blocks);
        yield { measure: "answer", where, cause: step?.rule ?? (blocks && !isTidied && "changed") };
        yield { measure: "tag", where, cause: isTidied && "stray think tag" };
        yield { measure: "run", where, cause: run.stop };
        yield { measure: "cut", where, cause: run.resume };
      } else if (exchanges.has(index)) {
        const exchange = exchanges.get(index);
        const { call, result, output } = exchange;
        const [finished, failed] = [judged.get(call.id), Boolean(result.isError)];
        const ran = !failed || !(NOT_RUN.test(output) || call.argumentsError);
        const attachments = JSON.stringify(result.content?.filter?.(({ type }) => type === "image"));
        conversation.result({ id: finished?.id ?? call.id ?? "", text: output, attachments, failed, ran });
        // A command that exits with an error has done what it was sent for.
        if (counts && ran && (!failed || call.name === "bash")) {
          const cause = finished && interference(call, finished.name, finished.arguments, finished.verdict);
          yield { measure: "call", where, cause: cause ?? onItsFile(call, files.at(call.arguments.path)) };
        }
        files.learn(exchange);
      }
    }
  };
}
