import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { call } from "../support/model.js";
import { writeFiles } from "../support/sandbox.js";
import { DEEPSEEK_KEY } from "../support/web-services.js";
import { installInOpenCode, script, VERSIONS } from "./opencode.js";
import { assertRefusals, assertRepairs, FILES, REFUSED, REPAIRED } from "./repair-cases.js";

for (const version of VERSIONS) {
  describe(`repair in OpenCode ${version}`, () => {
    let host;
    before(async () => {
      host = await installInOpenCode(version);
    });
    after(() => host.remove());
    const run = (replies, more) => host.run({ options: { models: "mock/*" }, files: FILES, replies, ...more });

    test("calls in other harnesses' words have the effect that was meant", async () => {
      assertRepairs(await run(REPAIRED));
    });

    test("a call with no single reading does not run", async () => {
      assertRefusals(await run(REFUSED));
    });

    test("a field that OpenCode would delete reaches the tool under its real name", async () => {
      const { results } = await run([call("grep", { pattern: "TWO", ignore_case: true })]);
      assert.match(results[0], /two/);
    });

    test("calls are known from events, and read back from the session only without them", async () => {
      const plugin = host.checkout({ withBinary: true });
      for (const without of ["session: { ...ctx.session, context: null }", "event: null"]) {
        writeFiles(plugin, {
          "package.json": { name: "narrowed", type: "module", exports: { "./server": "./server.js" } },
          "server.js": `import plugin from "./js/opencode.js";
            export default { ...plugin, setup: (ctx) => plugin.setup({ ...ctx, ${without} }) };`,
        });
        const calls = ["a.txt", "b.txt"].map((file) => ({ name: "read", arguments: { file } }));
        const { results } = await run([{ calls }], { plugin });
        assert.match(results.join("\n"), /four[\s\S]*x x/, without);
      }
    });

    test("a script's call is repaired too", async () => {
      const replies = [script('return await tools.deepseek.search({ search_query: "tides", needContent: "true" })')];
      const { sent } = await run(replies, { env: { DEEPSEEK_API_KEY: DEEPSEEK_KEY } });
      assert.deepEqual(sent[0].body, { query: "tides", count: 10, need_content: true });
    });

    test("permissions judge the repaired call", async () => {
      const config = { permissions: [{ action: "shell", resource: "touch *", effect: "deny" }] };
      const { files, results } = await run([call("Bash", { cmd: "touch denied" })], { config });
      assert.deepEqual(files, FILES);
      assert.match(results[0], /permission/i);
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
