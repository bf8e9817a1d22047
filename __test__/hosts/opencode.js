// Drives the real OpenCode, with the packed package added by `opencode plugin add`.
import { once } from "node:events";
import { readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { call } from "../support/model.js";
import { PACKAGE, writeFiles } from "../support/sandbox.js";
import { createHome, HOSTS, TARBALL } from "./home.js";

export const VERSIONS = process.env.OPENCODE_VERSIONS.split(",");
const CONFIG = ".config/opencode/opencode.json";
const OFFLINE = {
  OPENCODE_DISABLE_AUTOUPDATE: "1",
  OPENCODE_DISABLE_MODELS_FETCH: "1",
  OPENCODE_DISABLE_FREE_MODELS: "1",
};
/** The built-in providers would call local ports and remote services. */
export const REMOVED = ["-opencode.provider.*", "-opencode.websearch.*"];

/** A reply that runs a Code Mode script. */
export const script = (code) => call("execute", { code });

/** `opencode plugin add` takes no file, so the tarball is served as a registry would serve it. */
async function startRegistry() {
  const manifest = JSON.parse(readFileSync(join(PACKAGE, "package.json"), "utf8"));
  const server = createServer((request, response) => {
    if (request.url.endsWith(".tgz")) return response.end(readFileSync(TARBALL));
    const versions = { [manifest.version]: { ...manifest, dist: { tarball: `${url}/package.tgz` } } };
    response.end(JSON.stringify({ name: manifest.name, "dist-tags": { latest: manifest.version }, versions }));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return { url, stop: () => server.close().closeAllConnections() };
}

export async function installInOpenCode(version) {
  const home = await createHome();
  const start = (args, env) =>
    home.start(join(HOSTS, `opencode-${version}/bin/opencode`), args, { ...OFFLINE, ...env });
  const provider = {
    package: "@opencode/ai/providers/openai-compatible",
    settings: { baseURL: home.model.baseUrl, apiKey: "model-key" },
    // A model in OpenCode's catalog can have an address of its own.
    models: { "deepseek-v4-pro": { settings: { baseURL: home.model.baseUrl } } },
  };
  const base = {
    update: "disable",
    share: "disabled",
    model: "mock/deepseek-v4-pro",
    providers: { mock: provider },
  };
  writeFiles(home.root, { [CONFIG]: { ...base, plugins: REMOVED } });
  const registry = await startRegistry();
  const npm = { npm_config_registry: registry.url, npm_config_offline: "false", npm_config_audit: "false" };
  await home.succeed(start(["plugin", "add", "pi-deepseek-tools"], npm)).finally(registry.stop);
  const installed = JSON.parse(readFileSync(join(home.root, CONFIG), "utf8")).plugins.at(-1);
  const logPath = (name = "deepseek-tools.log") => join(home.root, ".local/share/opencode/log", name);

  /** Takes the options of `converse`, the plugin's `options`, more `config`, `env`, and another `plugin` to load. */
  async function run({
    options,
    config,
    env,
    plugin = installed,
    more = [],
    flags = [],
    prompt = "Go on.",
    ...conversation
  }) {
    const entry = { package: plugin, options: { baseURL: home.services.url, ...options } };
    writeFiles(home.root, { [CONFIG]: { ...base, plugins: [...REMOVED, ...more, entry], ...config } });
    rmSync(logPath(), { force: true });
    // Without the flag, OpenCode falls back to another model if it cannot find the configured one.
    const args = [
      "run",
      "--standalone",
      "--model",
      config?.model ?? base.model,
      "--title",
      "test",
      "--format",
      "json",
      ...flags,
      prompt,
    ];
    return home.converse(() => start(args, env), conversation);
  }

  async function storeKey(key) {
    const value = { type: "key", key };
    writeFiles(home.root, {
      "keys.json": [
        { id: `cred_${key.slice(-4)}`, integrationID: "deepseek", label: key.slice(-4), active: true, value },
      ],
    });
    await home.succeed(start(["auth", "import", "--standalone", join(home.root, "keys.json")]));
  }
  return { ...home, provider, run, storeKey, logPath, log: (name) => readFileSync(logPath(name), "utf8") };
}
