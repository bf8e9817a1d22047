// One table of cases through every host. All is judged by the project's files and by what the model is sent.
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { startPi } from "../support/pi.js";
import { readFiles } from "../support/sandbox.js";
import { BOTH_ROUTES, installInDsh, ROUTES } from "./dsh.js";
import { installInOpenCode, VERSIONS } from "./opencode.js";
import { CASES, FILES } from "./parity-cases.js";

const GUIDED = { selectionGuidance: true };

async function pi() {
  const { cwd, reset, prompt, next, stop } = await startPi();
  async function play(files, replies, runs = 1) {
    await reset({ files });
    const { events, requests } = await prompt(replies);
    while (events.filter(({ type }) => type === "agent_settled").length < runs) await next("agent_settled");
    return { files: readFiles(cwd), requests };
  }
  return { stop, play };
}

async function openCode() {
  const host = await installInOpenCode(VERSIONS.at(-1));
  const options = { ...GUIDED, models: "mock/deepseek-v4*" };
  async function play(files, replies) {
    return { ...(await host.run({ options, files, replies })), requests: host.model.requests };
  }
  return { stop: host.remove, play };
}

const dsh = (route) => async () => {
  const host = await installInDsh("web");
  const { prompt, stop } = await host.serve({ config: { ...GUIDED, ...BOTH_ROUTES } });
  return { stop: () => stop().then(host.remove), play: (files, replies) => prompt({ route, files, replies }) };
};

const HOSTS = [
  ["Pi", pi],
  ["OpenCode", openCode],
  ...Object.entries(ROUTES).map(([adapter, route]) => [`DSH on ${adapter}`, dsh(route)]),
];

const textOf = ({ content }) => (Array.isArray(content) ? content.map(({ text }) => text).join("") : (content ?? ""));

function assertEach(actual, expected) {
  assert.equal(actual.length, expected.length, JSON.stringify(actual));
  for (const [at, wanted] of expected.entries()) (wanted.test ? assert.match : assert.equal)(actual[at], wanted);
}

/** What a provider insists on: arguments that are objects, and one result for each call's own id. */
function assertCleanHistory(messages) {
  const calls = messages.flatMap(({ tool_calls }) => tool_calls ?? []);
  for (const call of calls) assert.equal(JSON.parse(call.function.arguments).constructor, Object);
  const answered = messages.flatMap(({ tool_call_id }) => tool_call_id ?? []);
  assert.deepEqual([...new Set(calls.map(({ id }) => id))], answered);
}

function check(expected, { files, requests }) {
  const { messages } = requests.at(-1);
  const from = (role) => messages.filter((message) => message.role === role);
  const results = from("tool").map(textOf);
  assert.deepEqual(files, { ...FILES, ...expected.files, ...expected.changed }, results.join("\n"));
  for (const [at, pattern] of Object.entries(expected.results ?? {})) assert.match(results[at], pattern);
  const told = from("user")
    .map(textOf)
    .filter((text) => text.includes("[Automatic notice"));
  assertEach(told, expected.told ?? []);
  if (expected.texts) assertEach(from("assistant").map(textOf).filter(Boolean), expected.texts);
  if (expected.reasoning)
    assertEach(
      from("assistant").flatMap((reply) => reply.reasoning_content || []),
      expected.reasoning,
    );
  assert.equal(requests.length, expected.requests ?? expected.replies.length + 1);
  assertCleanHistory(messages);
}

for (const [name, start] of HOSTS) {
  describe(name, () => {
    let host;
    before(async () => {
      host = await start();
    });
    after(() => host?.stop());

    for (const expected of CASES) {
      test(expected.name, async () =>
        check(expected, await host.play({ ...FILES, ...expected.files }, expected.replies, expected.runs)),
      );
    }

    test("guidance names the host's own tools, and is the same in every request", async () => {
      const { requests } = await host.play(FILES, CASES[0].replies.slice(0, 1));
      const [first, second] = requests.map(({ messages }) => textOf(messages[0]));
      assert.equal(first, second);
      const advice = first.match(/<tool_selection>[\s\S]*<\/tool_selection>/)[0].replace(/Never invent.*/, "");
      const named = new Set(advice.match(/(?<=`)\w+(?=`)/g));
      const offered = new Set(requests[0].tools.map((tool) => tool.function.name));
      assert.deepEqual([named.has("edit"), [...named.difference(offered)]], [true, []]);
    });
  });
}
