// DSH 0.1.7 cannot be installed, so `dsh-later/` stands in for what it changed.
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, test } from "node:test";
import { call } from "../support/model.js";
import { ZHIHU_SECRET } from "../support/web-services.js";
import { installInDsh, ROUTES } from "./dsh.js";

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
const dsh = await serve();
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
