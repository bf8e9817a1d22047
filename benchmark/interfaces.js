// The ways into the core, each driven in this process as its adapter drives it. All are given Pi's tools, so that they
// do the same work.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { writeFiles } from "../__test__/support/sandbox.js";
import { createToolbox } from "../js/core.js";
import { loadNative } from "../js/native.js";
import { unpack } from "../js/patch.js";
import { at } from "./measure.js";
import { savedConversation } from "./saved.js";
import { MISSED } from "./workloads.js";

/** @import { Call, Turn, Workload } from "./workloads.js" */

export const PI_TOOLS = Object.entries(JSON.parse(readFileSync(at("../src/host/pi_tools.json"), "utf8"))).map(
  ([name, parameters]) => ({ name, parameters }),
);

const ROUTE = "opencode-go/deepseek-v4-pro";
/** A few tokens. */
const chunksOf = (text = "") => text.match(/.{1,16}/gsu) ?? [];
const textOf = ({ arguments: args }) => (typeof args === "string" ? args : JSON.stringify(args));

/** A turn as it comes in, made before the clock starts. @param {Turn} turn */
function prepared(turn, number) {
  const calls = (turn.calls ?? []).map((call, index) => ["call", `call_${number}_${index}`, call.name, textOf(call)]);
  const prose = ["reasoning", "text"].filter((kind) => turn[kind]).map((kind) => [kind, turn[kind]]);
  const chunks = prose.flatMap(([kind, text]) => chunksOf(text).map((chunk) => [chunk, kind === "reasoning"]));
  return { ...turn, blocks: [...prose, ...calls], chunks };
}

/** @param {"pi" | "opencode" | "dsh"} host @param {string} cwd @param {object} [settings] */
export function conversationIn(host, cwd, settings) {
  const native = loadNative();
  const conversation = new native.Conversation(
    host,
    { ...new native.Settings(host, {}).conversation(), ...settings },
    cwd,
  );
  conversation.setTools(
    PI_TOOLS.map((tool) => ({ ...tool, parameters: JSON.stringify(tool.parameters), builtIn: true })),
  );
  return conversation;
}

/** `replier` prepares a turn, and gives a function that tells it to a conversation and gives its calls. */
const inHost = (host, replier) => (/** @type {Workload} */ workload, /** @type {string} */ cwd) => {
  const conversation = conversationIn(host, cwd);
  const [history, turns] = [workload.history ?? [], workload.turns];
  const stored = history.map((turn, index) => prepared(turn, `old${index}`));
  const replies = turns.map((turn, index) => replier(prepared(turn, index)));
  return () => {
    conversation.forget();
    for (const { blocks, output } of stored) {
      conversation.recallReply(ROUTE, blocks, []);
      conversation.recallResult({ id: blocks[0][1], text: output, failed: false, ran: true });
    }
    conversation.prompt("Go on.");
    let additions = "";
    const calls = turns.flatMap(({ output = "Done.", failed = false }, index) => {
      const text = output === MISSED.pi ? MISSED[host] : output;
      const made = replies[index](conversation);
      for (const { id } of made)
        additions += `\n\n${conversation.result({ id, text, failed, ran: true })?.addition ?? ""}`.trimEnd();
      return made;
    });
    return () => workload.isDone(calls.map(parsed), additions);
  };
};

const parsed = (call) =>
  typeof call.arguments === "string" ? { ...call, arguments: JSON.parse(call.arguments) } : call;

function finish(conversation, blocks) {
  const packed = conversation.reply(blocks, { route: ROUTE, ending: "finished" });
  const finished = (packed && unpack(packed).blocks) ?? blocks.map((_, source) => ({ source }));
  return finished.flatMap(({ source, call }) => {
    const [kind, id, name, args] = blocks[source] ?? ["call"];
    return kind === "call" && !call?.objection ? { id, name, arguments: args, ...call } : [];
  });
}

function asEvents({ blocks, chunks }) {
  const calls = blocks.filter(([kind]) => kind === "call");
  const deltas = [
    ...chunks.map(([chunk, isReasoning]) => ({ [isReasoning ? "reasoning_content" : "content"]: chunk })),
    ...calls.flatMap(([, id, name, text], index) => [
      { tool_calls: [{ index, id, type: "function", function: { name, arguments: "" } }] },
      ...chunksOf(text).map((piece) => ({ tool_calls: [{ index, function: { arguments: piece } }] })),
    ]),
  ];
  const choices = [...deltas.map((delta) => ({ delta })), { finish_reason: calls.length > 0 ? "tool_calls" : "stop" }];
  return choices.map((choice) => Buffer.from(`data: ${JSON.stringify({ choices: [choice] })}\n\n`));
}

function callsInEvents(body) {
  const calls = [];
  for (const data of body.match(/(?<=^data: )\{.*"tool_calls".*/gm) ?? []) {
    for (const { index, id, function: part } of JSON.parse(data).choices[0].delta?.tool_calls ?? []) {
      calls[index] ??= { id, name: part.name, arguments: "" };
      calls[index].arguments += part.arguments ?? "";
    }
  }
  return calls;
}

/**
 * Each prepares a workload, and gives what is timed. That gives a check that the whole job was done.
 * @type {Record<string, (workload: Workload, cwd: string) => (() => (() => boolean) | Promise<() => boolean>) | undefined>}
 */
export const INTERFACES = {
  library({ turns, needsHost, isDone }, cwd) {
    if (needsHost) return undefined;
    const toolbox = createToolbox(PI_TOOLS, { cwd });
    return () => {
      const calls = turns.flatMap((turn) => toolbox.repairReply(turn).calls);
      return () =>
        isDone(
          calls.filter(({ reason }) => !reason),
          "",
        );
    };
  },

  Pi: inHost("pi", ({ blocks, chunks }) => (conversation) => {
    for (const [chunk, isReasoning] of chunks) conversation.chunk(chunk, isReasoning);
    return finish(conversation, blocks);
  }),

  DSH: inHost("dsh", ({ blocks, chunks }) => (conversation) => {
    const releases = [false, true].map(() => new (loadNative().ProseRelease)());
    for (const [chunk, isReasoning] of chunks) {
      conversation.chunk(chunk, isReasoning);
      releases[Number(isReasoning)].push(conversation, chunk);
    }
    return finish(conversation, blocks);
  }),

  OpenCode: inHost("opencode", (turn) => {
    const events = asEvents(turn);
    return (conversation) => {
      const stream = new (loadNative().ChatStream)();
      const passed = events.map((event) => stream.read(event, conversation));
      const { bytes, objections } = stream.conclude(conversation, ROUTE);
      return callsInEvents(Buffer.concat([...passed, bytes]).toString()).filter(({ id }) => !objections[id]);
    };
  }),

  audit({ history = [], turns }, cwd) {
    const native = loadNative();
    writeFiles(cwd, { "saved.jsonl": savedConversation([...history, ...turns], cwd) });
    return async () => {
      const report = await new native.Audit().run([join(cwd, "saved.jsonl")], new native.Settings("pi", {}), true);
      return () => JSON.parse(report).models[ROUTE].replies === history.length + turns.length;
    };
  },
};
