// What is particular to OpenCode. `parity.test.js` has the cases that all hosts share.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { call } from "../support/model.js";
import { writeFiles } from "../support/sandbox.js";
import { DEEPSEEK_KEY } from "../support/web-services.js";
import { installInOpenCode, REMOVED, script, VERSIONS } from "./opencode.js";
import { FILES, leak, leakedWrite } from "./parity-cases.js";

const PATTERN = "^[^:\\0]+$";

/** Marks the first text that OpenCode shows, has a tool with a pattern and a second name, and renames `glob`. */
const NEIGHBOUR = {
  "neighbour/package.json": { name: "neighbour", type: "module", exports: { "./server": "./server.js" } },
  "neighbour/server.js": `import { writeFileSync } from "node:fs";
    export default { id: "neighbour", async setup(ctx) {
      const input = { type: "object", properties: { key: { type: "string", pattern: ${JSON.stringify(PATTERN)} } } };
      const execute = async ({ key }) => ({ content: "stored " + key });
      await ctx.tool.transform((editor) => editor.add({ name: "store", description: "", input, options: { codemode: false }, execute }));
      await ctx.tool.hook("execute.before", (event) => { if (event.tool === "stash") event.tool = "store"; });
      await ctx.session.hook("context", ({ tools }) => { tools.find_files = tools.glob; delete tools.glob; });
      (async () => {
        for await (const { type } of ctx.event.subscribe()) if (type === "session.text.delta") writeFileSync("shown", "");
      })();
    } };`,
};

/** Half a surrogate pair is JSON that OpenCode reads and we do not. */
const unreadable = (...calls) => ({
  finish: "tool_calls",
  deltas: [
    { reasoning_content: "\ud83c" },
    { reasoning_content: "\udf75" },
    ...calls.map(([name, args], index) => ({
      tool_calls: [{ index, id: `${name}_${Math.random()}`, function: { name, arguments: JSON.stringify(args) } }],
    })),
  ],
});

for (const version of VERSIONS) {
  describe(`repair in OpenCode ${version}`, () => {
    let host;
    let beside;
    before(async () => {
      host = await installInOpenCode(version);
      writeFiles(host.root, NEIGHBOUR);
      const ours = { package: "pi-deepseek-tools", options: { models: "mock/*" } };
      beside = { config: { plugins: [...REMOVED, ours, join(host.root, "neighbour")] } };
    });
    after(() => host.remove());
    const run = (replies, more) => host.run({ options: { models: "mock/*" }, files: FILES, replies, ...more });
    const replies = ({ messages }) => messages.filter(({ role }) => role === "assistant");

    test("prose is shown before the reply ends, and the leak after it never is", async () => {
      async function* deltas() {
        yield { content: "A Vec<T> will do.\n" };
        while (!existsSync(join(host.cwd, "shown"))) await sleep(20, null, { ref: false });
        for (const content of leak("read", { path: "b.txt" })) yield { content };
      }
      const { stdout, results } = await run([{ deltas: deltas() }], beside);
      assert.match(results[0], /x x/);
      assert.match(stdout, /A Vec<T> will do/);
      assert.doesNotMatch(stdout, /DSML/);
    });

    test("a response that we cannot read is stored as it came, and its calls are judged as they run", async () => {
      const emptying = ["a.txt", "b.txt"].map((path) => ["write", { path, content: "" }]);
      const outcome = await run([
        unreadable(["run_terminal_cmd", { cmd: "echo here > here.txt", cwd: "sub" }]),
        unreadable(...emptying),
        unreadable(...emptying),
      ]);
      const [{ reasoning_content, tool_calls }] = replies(outcome);
      assert.deepEqual([reasoning_content, tool_calls[0].function.name], ["🍵", "run_terminal_cmd"]);
      assert.match(outcome.results.slice(1, 3).join(), /Not run.*Not run/);
      assert.deepEqual(outcome.files, { ...FILES, "sub/here.txt": "here\n", "a.txt": "", "b.txt": "" });
    });

    test("a provider's error between a question and its answer costs no second question", async () => {
      const emptying = call("write", { path: "a.txt", content: "" });
      const { results, files } = await run([emptying, { status: 500 }, emptying]);
      assert.deepEqual([results.map((text) => text.includes("Not run")), files["a.txt"]], [[true, false], ""]);
    });

    test("a call that takes longer than OpenCode's timeout between chunks is no silence", async () => {
      async function* deltas() {
        const piece = (text, more) => ({ tool_calls: [{ index: 0, ...more, function: { ...more, arguments: text } }] });
        yield piece('{"path": "slow.txt", "content": "', { id: "slow", name: "write" });
        for (let count = 0; count < 40; count++) yield await sleep(100, piece("x"));
        yield piece('"}');
      }
      const mock = { ...host.provider, settings: { ...host.provider.settings, chunkTimeout: 2500 } };
      const { files } = await run([{ deltas: deltas(), finish: "tool_calls" }], { config: { providers: { mock } } });
      assert.equal(files["slow.txt"], "x".repeat(40));
    });

    test("a subagent's run is guarded and repaired too", async () => {
      const task = call("subagent", { agent: "general", description: "Write", prompt: "Write it." });
      const child = [{ reasoning: "Hm." }, { text: leakedWrite("child.txt") }, { text: "Written." }];
      const { files, results } = await run([task, ...child]);
      assert.deepEqual([files["child.txt"], /Written/.test(results[0])], ["leaked", true]);
    });

    test("a field that OpenCode would delete reaches the tool under its real name", async () => {
      const { results } = await run([call("grep", { pattern: "TWO", ignore_case: true })]);
      assert.match(results[0], /two/);
    });

    test("a script's call is repaired too", async () => {
      const replies = [script('return await tools.deepseek.search({ search_query: "tides", needContent: "true" })')];
      const { sent } = await run(replies, { env: { DEEPSEEK_API_KEY: DEEPSEEK_KEY } });
      assert.deepEqual(sent[0].body, { query: "tides", count: 10, need_content: true });
    });

    test("permissions judge the repaired call", async () => {
      const config = { permissions: [{ action: "shell", resource: "touch *", effect: "deny" }] };
      const sent = [call("Bash", { cmd: "touch denied" }), { text: leak("shell", { command: "touch leaked" }) }];
      const { files, results } = await run(sent, { config });
      assert.deepEqual(files, FILES);
      assert.match(results.join(), /permission denied.*permission denied/i);
    });

    test("a pattern that DeepSeek rejects stays out of the request, and another plugin's alias works", async () => {
      const { request, results } = await run([call("stash", { key: "a" }), call("store", { key: "a:b" })], beside);
      const { parameters } = JSON.parse(request).tools.find((tool) => tool.function.name === "store").function;
      assert.deepEqual(parameters.properties.key, { type: "string" });
      assert.equal(results[0], "stored a");
      assert.match(results[1], /error/);
      assert.doesNotMatch(request, /<tool_selection>/);
    });

    test("a tool that a later plugin renames is called, and repaired, by its new name", async () => {
      const sent = [call("find_files", { pattern: "a.*" }), call("FindFiles", { pattern: "b.*" })];
      const { results } = await run(sent, beside);
      assert.match(results.join("\n"), /^\S*a\.txt\n\S*b\.txt$/);
    });

    test("after a restart the requests start as they did, and the route is known to leak", async () => {
      const dead = { reasoning: "Hm." };
      const { messages } = await run([dead, { text: leakedWrite("one.txt") }]);
      assert.doesNotMatch(JSON.stringify(messages), /Hm\.|Automatic notice/);
      const later = await run([{ text: `Writing it.\n${leakedWrite("two.txt")}` }], { flags: ["--continue"] });
      assert.deepEqual(later.messages.slice(0, messages.length), messages);
      assert.equal(later.files["two.txt"], "leaked");
    });

    test("a guard ends the run with its reason, and the agent's last step is left alone", async () => {
      const { code, stdout } = await run(Array(6).fill({ reasoning: "Hm." }));
      assert.deepEqual([code, host.model.requests.length], [1, 3]);
      assert.match(stdout, /pi-deepseek-tools cancelled the run/);

      const config = { agents: { build: { steps: 2 } } };
      await run([call("read", { path: "a.txt" }), { text: "Next I would:" }], { config });
      assert.equal(host.model.requests.length, 2);
    });

    test("the default scope is Pi's, and repair can be switched off", async () => {
      const replies = [call("write_file", { file_path: "new.txt", contents: "new" })];
      const config = { model: "opencode-go/deepseek-v4-pro", providers: { "opencode-go": host.provider } };
      const wrote = async (more) => "new.txt" in (await run(replies, { options: {}, ...more })).files;
      const off = { config, options: { repairEnabled: false } };
      assert.deepEqual([await wrote({}), await wrote({ config }), await wrote(off)], [false, true, false]);
    });
  });
}
