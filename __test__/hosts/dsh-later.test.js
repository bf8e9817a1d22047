// DSH 0.1.7 cannot be installed, so `dsh-later/` stands in for what it changed.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { messageOf } from "../../js/dsh/messages.js";
import { call } from "../support/model.js";
import { ZHIHU_SECRET } from "../support/web-services.js";
import { installInDsh, ROUTES } from "./dsh.js";
import { leakedWrite } from "./parity-cases.js";

const host = await installInDsh("web");
const gateway = host.model.baseUrl.replace("127.0.0.1", "localhost");
const config = host.ownConfig({ models: "*/deepseek-v4*", deepseek: { baseURL: host.services.url } });
const name = join(import.meta.dirname, "dsh-later/index.js");
const serve = () =>
  host.serve({
    env: { ZHIHU_ACCESS_SECRET: ZHIHU_SECRET },
    rows: [
      { id: "pi-deepseek-tools", disabled: true },
      { id: "llm-deepseek", config: { baseURL: gateway } },
      { insert: [{ id: "dsh-later", name, config: { installed: host.installed, config } }] },
    ],
  });
let dsh = await serve();
after(() => dsh.stop().then(host.remove));
const prompt = (options) => dsh.prompt({ route: ROUTES["llm-deepseek"], ...options });

test("web calls work without `settings.get`, and a gateway's key still goes to no other host", async () => {
  const { results, sent } = await prompt({
    replies: [call("zhihu_search", { query: "茶" }), call("deepseek_search", { query: "a" })],
  });
  assert.match(results[0], /泡茶用 Vec<T>/);
  assert.match(results[1], /redirected to a gateway/);
  assert.equal(sent.length, 1);
});

test("a reply that the adapter fails for its broken JSON is repaired or refused, and the run goes on", async () => {
  const { files, results, ending } = await prompt({
    replies: [
      call("write", '{"file_path": "quotes.txt", "content": "she said "stop" and left"}'),
      call("write", '{"file_path": "cut.txt", "content": "half a fi'),
    ],
  });
  assert.deepEqual([files, ending.kind], [{ "quotes.txt": 'she said "stop" and left' }, "completed"]);
  assert.match(results[1], /cut off/);
});

test("reasoning keeps its signature beside a recovered call", async () => {
  const { events } = await prompt({ replies: [{ reasoning: "So.", text: leakedWrite("a.txt") }] });
  const { replayState } = events.find(({ type }) => type === "assistant/message").data.message.source;
  assert.deepEqual(replayState.blocks, [{ type: "reasoning", signature: "signed" }, { type: "tool-call" }]);
});

test("our messages have the source that 0.1.7 can migrate, and in its own format the one that it accepts", async () => {
  const { events } = await prompt({ replies: [{ text: "Next:" }] });
  const notice = { form: "notice", summary: "announced-step" };
  const { source } = events.findLast(({ type }) => type === "user/message").data;
  assert.deepEqual(source, { kind: "plugin", plugin: "pi-deepseek-tools", ...notice });
  const later = messageOf({ rule: "announced-step", text: "Go on." }, { version: 4 });
  assert.deepEqual(later.source, { kind: "plugin:pi-deepseek-tools", ...notice });
});

test("results in their own role are recalled after a restart", async () => {
  const files = { "sample.txt": leakedWrite("echo.txt") };
  const { sessionId } = await prompt({ files, replies: [call("read", { file_path: "sample.txt" })] });
  await dsh.stop();
  dsh = await serve();
  const outcome = await prompt({ files, sessionId, replies: [{ text: leakedWrite("echo.txt") }] });
  assert.deepEqual([outcome.files, outcome.requests.length], [files, 2]);
});
