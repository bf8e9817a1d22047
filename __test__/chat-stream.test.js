// A host that has shown text cannot take it back. Streaming a case must still end in the reply that Pi would store.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { loadNative } from "../js/native.js";
import { unpack } from "../js/patch.js";
import { CASE_FILES, casesIn } from "./support/replay.js";

const native = loadNative();
const settings = new native.Settings("opencode", { merged: '{"runGuard": false}' }).conversation();
const OWN = Object.entries(JSON.parse(readFileSync(new URL("../src/host/pi_tools.json", import.meta.url), "utf8")));

function conversationOf({ tools = [] }) {
  const conversation = new native.Conversation("opencode", settings);
  const all = [...OWN, ...tools.map(({ name, parameters }) => [name, parameters])];
  conversation.setTools(all.map(([name, schema]) => ({ name, parameters: JSON.stringify(schema) })));
  return conversation;
}

function whole(testCase) {
  const sent = ["reasoning", "text"].map((kind) => [kind, testCase.reply[kind]]).filter(([, text]) => text);
  const packed = conversationOf(testCase).reply(sent, { route: "a/b", ending: "finished" });
  const blocks = (packed && unpack(packed).blocks) ?? sent.map((_, source) => ({ source }));
  const prose = (kind) =>
    blocks.map(
      (block) => block[kind] ?? (!block.call && sent[block.source]?.[0] === kind ? sent[block.source][1] : ""),
    );
  const calls = blocks.flatMap(({ call }) => (call ? [[call.name, call.arguments]] : []));
  return { reasoning: prose("reasoning").join(""), text: prose("text").join(""), calls };
}

function streamed(testCase) {
  const { reasoning = "", text = "" } = testCase.reply;
  const [conversation, stream] = [conversationOf(testCase), new native.ChatStream()];
  const choices = [
    ...Array.from(reasoning, (reasoning_content) => ({ delta: { reasoning_content } })),
    ...Array.from(text, (content) => ({ delta: { content } })),
    { finish_reason: "stop" },
  ];
  const body = choices.map((choice) => `data: ${JSON.stringify({ choices: [choice] })}\n\n`).join("");
  const output = `${stream.read(Buffer.from(body), conversation)}${stream.conclude(conversation, "a/b").bytes}`;
  const deltas = output.match(/(?<=^data: ).*/gm).map((data) => JSON.parse(data).choices[0].delta ?? {});
  const joined = (field) => deltas.map((delta) => delta[field] ?? "").join("");
  const calls = deltas.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => call.function));
  return {
    reasoning: joined("reasoning_content"),
    text: joined("content"),
    calls: calls.map((call) => [call.name, JSON.parse(call.arguments)]),
  };
}

/** Whitespace does not wait for what follows it. */
const inWords = ({ reasoning, text, calls }) => [reasoning.match(/\S+/g), text.match(/\S+/g), calls];

for (const testCase of CASE_FILES.flatMap(casesIn).filter(({ reply }) => reply.text || reply.reasoning)) {
  test(`${testCase.kind}/${testCase.id}`, () => {
    assert.deepEqual(inWords(streamed(testCase)), inWords(whole(testCase)));
  });
}
