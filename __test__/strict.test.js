import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { basename } from "node:path";
import { after, before, describe, test } from "node:test";
import { call } from "./support/model.js";
import { APP, followBlock, isBlock, READ_APP, STRICT, standInServer, suggestedIn } from "./support/navigation.js";
import { piFor, startPi } from "./support/pi.js";
import { createSandbox } from "./support/sandbox.js";

const files = {
  "src/app.py": APP,
  "src/util.py": "def add(a, b):\n    return a + b  # todo: a|b\n",
  "docs/my notes.md": Array.from({ length: 12 }, (_, index) => `note ${index + 1}.\n`).join(""),
  "docs/.draft.MD": "TODO add(x\n",
  "deps/lib.py": "x = 1\n",
  ".gitignore": "deps\n",
};
const OVERVIEW = "serena_get_symbols_overview";
const tools = [{ name: OVERVIEW, parameters: { type: "object", properties: { relative_path: { type: "string" } } } }];
const bash = (command) => call("bash", { command });
const together = (...replies) => ({ calls: replies.flatMap((reply) => reply.calls) });
const READ_UTIL = call("read", { path: "src/util.py" });

/** Whether each call of `replies` was blocked. */
const blocks = async (pi, ...replies) => (await pi.prompt(replies)).results.map(isBlock);

describe("strict mode", () => {
  let pi;
  before(async () => {
    pi = await startPi({ env: STRICT });
  });
  after(() => pi.stop());

  test("a whole source file waits for Serena, and the suggested call unlocks every file", async () => {
    await pi.reset({ files, tools });
    const { results } = await pi.prompt([READ_APP, followBlock, READ_UTIL]);
    assert.deepEqual(results.map(isBlock), [true, false, false]);
    assert.deepEqual(results[1], { tool: OVERVIEW, isError: false, text: '{"relative_path":"src/app.py"}' });
  });

  test("it judges the repaired call", async () => {
    await pi.reset({ files, tools });
    const aliased = call("read_file", { file_path: "src/app.py" });
    const linked = call("read", { path: "src/[util.py](http://util.py)", offset: null });
    assert.deepEqual(await blocks(pi, aliased, linked, READ_APP), [true, true, false]);
  });

  test("a failed attempt unlocks too", async () => {
    await pi.reset({ files, tools });
    const { results } = await pi.prompt([call("serena_no_such_tool", {}), READ_APP]);
    assert.deepEqual(
      results.map(({ isError }) => isError),
      [true, false],
    );
  });

  test("regions, other files and real commands run", async () => {
    await pi.reset({ files, tools });
    const allowed = [
      call("read", { path: "src/app.py", offset: 2, limit: 1 }),
      call("read", { path: "src/app.py", limit: 1 }),
      call("read", { path: "docs/my notes.md" }),
      call("read", { path: "deps/lib.py" }),
      bash("cat src/app.py | wc -l"),
      bash(`${"( ".repeat(10_000)}ls`),
    ];
    assert.deepEqual(await blocks(pi, together(...allowed)), Array(allowed.length).fill(false));
  });

  test("a blocked call runs when it is repeated in a later reply, and no other call does", async () => {
    await pi.reset({ files, tools });
    const first = together(READ_APP, READ_APP, bash("ls"));
    assert.deepEqual(await blocks(pi, first), [true, true, true]);
    const second = together(READ_APP, bash("ls"), READ_UTIL, bash("ls src"));
    assert.deepEqual(await blocks(pi, second), [false, false, true, true]);
  });

  test("cat is no way around Serena, and its block does not lead to another", async () => {
    await pi.reset({ files, tools });
    assert.deepEqual(await blocks(pi, bash("cat src/app.py"), followBlock, READ_APP), [true, false, false]);
  });

  test("each suggested call finds what the command would have", async () => {
    const lines = (text) => text.split("\n").filter((line) => line && line !== "--" && !line.startsWith("["));
    const names = (text) => lines(text).map((line) => basename(line));
    const matches = (text) => lines(text).map((line) => line.replace(/^(?:.*\/)?(.*?[:-]\d+[:-])\s*/, "$1"));
    for (const [command, read] of [
      ["cat src/app.py", lines],
      ["head docs/my\\ notes.md", lines],
      ["head -3 'docs/my notes.md'", lines],
      ["ls src", names],
      ["ls -A", names],
      ["find docs -type f", names],
      ["find src -name '*.py'", names],
      ["find . -iname '*.Md'", names],
      ["grep -rn TODO .", matches],
      ["grep -rni todo --include='*.py' src", matches],
      ["grep -HnE 'greet|hi' src/app.py", matches],
      ["grep -rnF 'add(' .", matches],
      ['grep -rn -C1 "^note 1\\.$" docs', matches],
      ["rg -n 'a\\|b' src", matches],
    ]) {
      await pi.reset({ files });
      const [blocked, replaced] = (await pi.prompt([bash(command), followBlock])).results;
      assert.ok(isBlock(blocked) && !replaced.isError, command);
      const expected = read(execSync(command, { cwd: pi.cwd, encoding: "utf8" }));
      assert.notDeepEqual(expected, [], command);
      assert.deepEqual(read(replaced.text).sort(), expected.sort(), command);
    }
  });

  test("it judges each reply by its own model", async () => {
    await pi.reset({ files, tools });
    const switchTo = (modelId, reply) => () =>
      pi.command("set_model", { provider: "opencode-go", modelId }).then(() => reply);
    const replies = [switchTo("kimi-k3.1-pro", READ_APP), switchTo("deepseek-v4-pro", READ_UTIL), READ_UTIL];
    assert.deepEqual(await blocks(pi, ...replies), [true, false, true]);
    assert.deepEqual(pi.notices, []);
  });
});

test("the status report says how Serena was found and what was blocked", async (t) => {
  const pi = await piFor(t, { env: STRICT, files, tools });
  await pi.prompt([READ_APP]);
  const report = JSON.stringify((await pi.prompt([], "/deepseek-tools")).events);
  assert.match(report, /serena_get_symbols_overview, called directly/);
  assert.match(report, /read-before-serena/);
});

test("strict mode is off by default", async (t) => {
  assert.deepEqual(await blocks(await piFor(t, { files, tools }), READ_APP, bash("ls")), [false, false]);
});

test("a script is never blocked, and its Serena call counts", async (t) => {
  const mcpServers = { nav: standInServer(["get_symbols_overview"]) };
  const pi = await piFor(t, { env: STRICT, files, agentFiles: { "mcp.json": { mcpServers } } });
  const script = (code) => call("codemode", { code });
  const reads = script(`await tools.bash({ command: "ls" }); return await tools.read({ path: "src/app.py" })`);
  const { results } = await pi.prompt([reads, READ_APP, followBlock, READ_UTIL]);
  assert.deepEqual(results.map(isBlock), [false, true, false, false]);
  assert.match(results[0].text, /class Greeter/);
  assert.match(results[2].text, /ran get_symbols_overview/);

  await pi.reset({ files });
  const byLookUp = script(`await tools[ALL_TOOLS.find(({ name }) => name.endsWith("overview")).name]({})`);
  assert.deepEqual(await blocks(pi, READ_APP, byLookUp, READ_UTIL), [true, false, false]);
});

test("for deferred tools, and without guidance, a block names the search and then the call", async (t) => {
  const mcpServers = { serena: standInServer(["get_symbols_overview", "read_memory"], { exposure: "deferred" }) };
  const env = { ...STRICT, PI_DEEPSEEK_TOOLS_SELECTION_GUIDANCE: "0" };
  const pi = await piFor(t, { env, files, agentFiles: { "mcp.json": { mcpServers } } });
  const [blocked] = (await pi.prompt([READ_APP])).results;
  const { results } = await pi.prompt(suggestedIn(blocked.text));
  assert.equal(results[1].text, 'ran get_symbols_overview {"relative_path":"src/app.py"}');
});

test("the state follows the conversation", async (t) => {
  const goTo = `export default (pi) => pi.registerCommand("go-to", { handler: (id, ctx) => ctx.navigateTree(id) });`;
  const sandbox = await createSandbox({
    env: STRICT,
    files,
    tools,
    settings: { compaction: { enabled: false, keepRecentTokens: 1 } },
    agentFiles: { "extensions/go-to.js": goTo },
  });
  t.after(sandbox.remove);
  let pi = await piFor(t, { sandbox, persist: true });
  /** Calls that are blocked in a new conversation. They run once Serena was tried and `ls` was blocked. */
  const probe = () => blocks(pi, together(READ_APP, bash("ls")));

  await pi.prompt([], "First.");
  await pi.prompt([call(OVERVIEW, {}), bash("ls")], "Second.");
  await pi.reload();
  assert.deepEqual(await probe(), [false, false], "after a reload");

  const { messages } = await pi.command("get_fork_messages");
  const [, second, third] = messages.map(({ entryId }) => entryId);
  await pi.prompt([], `/go-to ${second}`);
  assert.deepEqual(await probe(), [true, true], "on a branch from before the attempt");
  await pi.prompt([], `/go-to ${third}`);
  assert.deepEqual(await probe(), [false, false], "back on the first branch");

  await pi.prompt([]);
  sandbox.model.play(Array(2).fill({ text: "## Goal\nThe user is looking around a small Python project." }));
  await pi.command("compact");
  await pi.stop();
  pi = await piFor(t, { sandbox, persist: true, args: ["--continue"] });
  assert.deepEqual(await probe(), [false, false], "after compaction and a resume");

  await pi.command("fork", { entryId: third });
  assert.deepEqual(await probe(), [false, false], "in a fork");
  await pi.command("new_session");
  assert.deepEqual(await probe(), [true, true], "in a new conversation");
});
