// Drives the real OpenCode, with the packed package added by `opencode plugin add`.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { call } from "../support/model.js";
import { writeFiles } from "../support/sandbox.js";
import { createHome, HOSTS, TARBALL } from "./home.js";

export const VERSIONS = process.env.OPENCODE_VERSIONS.split(",");
const CONFIG = ".config/opencode/opencode.json";
const OFFLINE = { OPENCODE_DISABLE_AUTOUPDATE: "1", OPENCODE_DISABLE_MODELS_FETCH: "1", OPENCODE_DISABLE_FREE_MODELS: "1" };
/** The built-in providers would call local ports and remote services. */
const REMOVED = ["-opencode.provider.*", "-opencode.websearch.*"];

/** A reply that runs a Code Mode script. */
export const script = (code) => call("execute", { code });

export async function installInOpenCode(version) {
  const home = await createHome();
  const start = (args, env) => home.start(join(HOSTS, `opencode-${version}/bin/opencode`), args, { ...OFFLINE, ...env });
  const provider = {
    package: "@opencode/ai/providers/openai-compatible",
    settings: { baseURL: home.model.baseUrl, apiKey: "model-key" },
    models: { "deepseek-v4-pro": {} },
  };
  const base = { update: "disable", share: "disabled", model: "mock/deepseek-v4-pro", providers: { mock: provider } };
  writeFiles(home.root, { [CONFIG]: { ...base, plugins: REMOVED } });
  const added = await start(["plugin", "add", `pi-deepseek-tools@file:${TARBALL}`]).ended;
  assert.equal(added.code, 0, added.stdout + added.stderr);
  const installed = JSON.parse(readFileSync(join(home.root, CONFIG), "utf8")).plugins.at(-1);
  const logPath = (name = "deepseek-tools.log") => join(home.root, ".local/share/opencode/log", name);

  /** Takes the options of `converse`, the plugin's `options`, more `config`, `env`, and another `plugin` to load. */
  async function run({ options, config, env, plugin = installed, more = [], ...conversation }) {
    const entry = { package: plugin, options: { baseURL: home.services.url, ...options } };
    writeFiles(home.root, { [CONFIG]: { ...base, plugins: [...REMOVED, ...more, entry], ...config } });
    rmSync(logPath(), { force: true });
    const args = ["run", "--standalone", "--title", "test", "--format", "json", "Go on."];
    return home.converse(() => start(args, env), conversation);
  }

  async function storeKey(key) {
    const value = { type: "key", key };
    writeFiles(home.root, { "keys.json": [{ id: `cred_${key.slice(-4)}`, integrationID: "deepseek", label: key.slice(-4), active: true, value }] });
    const { code, stderr } = await start(["auth", "import", "--standalone", join(home.root, "keys.json")]).ended;
    assert.equal(code, 0, stderr);
  }
  return { ...home, provider, run, storeKey, logPath, log: (name) => readFileSync(logPath(name), "utf8") };
}
