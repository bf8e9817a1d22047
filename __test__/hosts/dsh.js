// Drives the real DeepSeek Harness, with the packed package added by `dsh plugin add`.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { writeFiles } from "../support/sandbox.js";
import { DEEPSEEK_KEY } from "../support/web-services.js";
import { createHome, HOSTS, TARBALL } from "./home.js";

/** A route through each of DSH's model adapters. Only the first is in the default scope. */
export const ROUTES = {
  "llm-pi-ai": { provider: "opencode-go", model: "deepseek-v4-pro" },
  "llm-deepseek": { provider: "deepseek-official", model: "deepseek-v4-flash" },
};
export const BOTH_ROUTES = { models: "*/deepseek-v4*" };

export async function installInDsh(profile = "headless") {
  const home = await createHome();
  const dshHome = join(home.root, ".dsh");
  const offline = {
    DSH_HOME: dshHome,
    DSH_TELEMETRY_DISABLED: "1",
    DEEPSEEK_API_KEY: DEEPSEEK_KEY,
    OPENCODE_API_KEY: "model-key",
    DEEPSEEK_BASE_URL: home.model.baseUrl,
    DEEPSEEK_SEARCH_BASE_URL: `${home.services.url}/built-in`,
  };
  const start = (args, env, timeout) => home.start(join(HOSTS, ".bin/dsh"), args, { ...offline, ...env }, timeout);
  const add = (plugin) => home.succeed(start(["plugin", "--profile", profile, "add", plugin]));
  await add(TARBALL);
  const ownConfig = (config) => ({ baseUrl: home.services.url, searchPerMinute: 6000, ...config });

  /** Writes the user's patch layer. JSON is YAML. */
  function configure({ config, rows = [], retryPolicy }) {
    const opencodeGo = { apiKeyEnv: "OPENCODE_API_KEY", baseURL: home.model.baseUrl, retryPolicy };
    const patch = [
      { id: "session-title-llm", disabled: true },
      { id: "llm-pi-ai", config: { providers: { "opencode-go": opencodeGo } } },
      { id: "pi-deepseek-tools", config: ownConfig(config) },
      ...rows,
    ];
    writeFiles(dshHome, { [`profiles/${profile}/cordis.patch.yml`]: patch });
  }

  /** One headless run. Takes the options of `converse`, the plugin's `config`, more patch `rows`, and `env`. */
  function run(options) {
    configure(options);
    return home.converse(() => start(["--profile", profile, "Go on."], options.env), options);
  }

  /** Starts the web profile, which holds many conversations in one process. Takes `config`, `rows` and `env`. */
  async function serve(options = {}) {
    configure(options);
    const { child, ended } = start(["web", "--no-open", "--host", "127.0.0.1", "--port", "0"], options.env, 900_000);
    const url = await new Promise((resolve, reject) => {
      child.stdout.on(
        "data",
        (bytes) => String(bytes).includes("http:") && resolve(String(bytes).match(/http:\S+/)[0]),
      );
      ended.then(({ stdout, stderr }) => reject(new Error(stdout + stderr)));
    });
    function stop() {
      child.kill("SIGINT");
      return ended;
    }
    return { url, stop, ...webClient(url, home) };
  }
  const installed = join(dshHome, "profiles", profile, "node_modules/pi-deepseek-tools");
  return { ...home, dshHome, installed, ownConfig, add, run, serve };
}

/** Speaks to DSH as its page does. */
function webClient(url, home) {
  async function request(method, payload) {
    const body = JSON.stringify({ type: "client-request", rpcId: crypto.randomUUID(), method, payload });
    const headers = { "content-type": "application/json" };
    const { result } = await (await fetch(new URL(`/api/${method}`, url), { method: "POST", headers, body })).json();
    if (!result.ok) throw new Error(`${method}: ${result.error.message}`);
    return result.value;
  }

  async function turn({ sessionId, route = ROUTES["llm-pi-ai"], message = "Go on.", whileRunning }) {
    sessionId ??= (await request("session.create", { cwd: home.cwd })).sessionId;
    await request("session.selectModel", { sessionId, ...route });
    const history = async () => (await request("session.history", { sessionId })).events.map(({ event }) => event);
    const before = (await history()).at(-1)?.seq ?? -1;
    await request("session.prompt", { sessionId, mode: "queue", content: [{ type: "text", text: message }] });
    await whileRunning?.(sessionId);
    for (;;) {
      await sleep(50);
      const { items } = await request("session.list", {});
      if (items.some(({ running }) => running)) continue;
      const events = (await history()).filter(({ seq }) => seq > before);
      const end = events.findLast(({ type }) => type === "turn/end");
      if (end) return { sessionId, events, ending: end.data.reason, requests: home.model.requests };
    }
  }

  /** Takes the options of `converse`, the `route`, the user's `message`, and the `sessionId` of an earlier outcome. */
  const prompt = (options) => home.converse(() => ({ ended: turn(options) }), options);
  return { request, prompt };
}
