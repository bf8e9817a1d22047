import assert from "node:assert/strict";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { after, test } from "node:test";
import { call } from "../support/model.js";
import { readFiles } from "../support/sandbox.js";
import { ZHIHU_SECRET } from "../support/web-services.js";
import { installInDsh } from "./dsh.js";

const { chromium } = createRequire(import.meta.url)(process.env.PLAYWRIGHT);
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM,
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());
const host = await installInDsh("web");
after(host.remove);

const store = join(host.dshHome, ".credentials.yaml");
const EARLY_SLOT_GONE = { id: "ui-settings-plugins", disabled: true };
const SEARCH = call("zhihu_search", { query: "茶" });

/** Starts DSH and opens a section of its settings. `received` gathers all that the page is sent. */
async function openSettings(t, section, { locale = "en-US", settings = "Settings", ...options } = {}) {
  rmSync(store, { force: true });
  // This row has the dialogs of a first visit.
  const dsh = await host.serve({
    ...options,
    rows: [{ id: "ui-settings-models", disabled: true }, ...(options.rows ?? [])],
  });
  const page = await browser.newPage({ locale });
  t.after(() => page.close().then(dsh.stop));
  const [errors, received] = [[], []];
  page.on("pageerror", (error) => errors.push(error));
  page.on("requestfinished", (request) =>
    received.push(
      request
        .response()
        .then((sent) => sent.text())
        .catch(String),
    ),
  );
  page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => received.push(payload)));
  const button = (name) => page.getByRole("button", { name, exact: true });
  async function open() {
    await page.goto(dsh.url);
    await button(settings).click();
    await button(section).click();
  }
  await open();
  const shows = (text) => page.getByRole("status").filter({ hasText: text }).waitFor();
  return { dsh, page, errors, received, open, button, shows, input: page.getByLabel("Access Secret") };
}

test("the card saves the secret where the tools find it, never shows it, and removes it", async (t) => {
  const { dsh, page, errors, received, open, button, shows, input } = await openSettings(t, "Plugins");
  await shows("Not set");
  await input.fill("  ");
  assert.deepEqual([await button("Save").isDisabled(), await button("Remove").isDisabled()], [true, true]);
  await input.fill(` ${ZHIHU_SECRET} `);
  assert.equal(await input.getAttribute("type"), "password");
  await button("Save").click();
  await shows("Saved");
  assert.equal(await input.inputValue(), "");
  assert.equal((await dsh.prompt({ replies: [SEARCH] })).sent[0].key, ZHIHU_SECRET);
  assert.ok(readFileSync(store, "utf8").includes(ZHIHU_SECRET));

  await open();
  await shows("Saved");
  const seen = [await page.content(), ...(await Promise.all(received))].join();
  assert.deepEqual([seen.includes('"configured":true'), seen.includes(ZHIHU_SECRET)], [true, false]);

  await button("Remove").click();
  await shows("Not set");
  assert.deepEqual([(await dsh.prompt({ replies: [SEARCH] })).sent, errors], [[], []]);

  writeFileSync(store, "{ broken", { mode: 0o600 });
  await input.fill("another");
  await input.press("Enter");
  await page.getByRole("alert").filter({ hasText: "That did not work" }).waitFor();
  assert.deepEqual([await input.inputValue(), readFileSync(store, "utf8")], ["another", "{ broken"]);

  // A running DSH renames temporary files while we read.
  await page.close().then(dsh.stop);
  const holders = Object.entries(readFiles(host.dshHome)).filter(([, text]) => text.includes(ZHIHU_SECRET));
  assert.deepEqual(Object.keys(Object.fromEntries(holders)), []);
});

test("the card follows the option that names the secret, and the page's language, and knows a .env file", async (t) => {
  const dotenv = join(host.dshHome, ".env");
  writeFileSync(dotenv, "MY_SECRET=from-dotenv\n", { mode: 0o600 });
  t.after(() => rmSync(dotenv));
  const options = { config: { accessSecretRef: "MY_SECRET" }, locale: "zh-CN", settings: "设置" };
  const { button, shows, input } = await openSettings(t, "插件", options);
  await shows(".env");
  assert.equal(await button("移除").isDisabled(), true);
  await input.fill("mine");
  await input.press("Enter");
  await shows("已保存");
  assert.match(readFileSync(store, "utf8"), /^MY_SECRET: "?mine"?$/m);
});

test("a secret from the environment cannot be changed", async (t) => {
  const { button, shows, input } = await openSettings(t, "Plugins", { env: { ZHIHU_ACCESS_SECRET: ZHIHU_SECRET } });
  await shows("Set by the environment");
  assert.deepEqual([await input.isDisabled(), await button("Remove").isDisabled()], [true, true]);
});

test("without Zhihu's tools there is no card", async (t) => {
  const { page, input } = await openSettings(t, "Plugins", { config: { zhihu: false } });
  await page.getByText("Agent loop").waitFor();
  assert.equal(await input.count(), 0);
});

test("with neither slot the page starts, and the tools work", async (t) => {
  const options = { rows: [EARLY_SLOT_GONE], env: { ZHIHU_ACCESS_SECRET: ZHIHU_SECRET } };
  const { dsh, errors, button } = await openSettings(t, "General", options);
  const { sent } = await dsh.prompt({ replies: [SEARCH] });
  assert.deepEqual([await button("Plugins").count(), sent.length, errors], [0, 1, []]);
});

test("the card fills a stand-in for 0.1.7's slot, through that version's credential service", async (t) => {
  await host.add(join(import.meta.dirname, "dsh-later"));
  const rows = [EARLY_SLOT_GONE, { insert: [{ id: "dsh-later", name: "dsh-later" }] }];
  const { page, button, shows, input } = await openSettings(t, "Bundle", { rows });
  await input.fill(ZHIHU_SECRET);
  await button("Save").click();
  await shows("Saved");
  assert.ok(readFileSync(store, "utf8").includes(ZHIHU_SECRET));
  await button("Remove").click();
  await shows("Not set");
  assert.deepEqual(await page.evaluate("laterCalls"), ["describe", "set", "describe", "unset", "describe"]);
});
