// Drives the real DeepSeek Harness, with the packed package added by `dsh plugin add`.
import { join } from "node:path";
import { writeFiles } from "../support/sandbox.js";
import { DEEPSEEK_KEY } from "../support/web-services.js";
import { createHome, HOSTS, TARBALL } from "./home.js";

export async function installInDsh(profile = "headless") {
  const home = await createHome();
  const dshHome = join(home.root, ".dsh");
  const offline = {
    DSH_HOME: dshHome,
    DSH_TELEMETRY_DISABLED: "1",
    DEEPSEEK_API_KEY: DEEPSEEK_KEY,
    DEEPSEEK_BASE_URL: home.model.baseUrl,
    DEEPSEEK_SEARCH_BASE_URL: `${home.services.url}/built-in`,
  };
  const start = (args, env) => home.start(join(HOSTS, ".bin/dsh"), args, { ...offline, ...env });
  await home.succeed(start(["plugin", "--profile", profile, "add", TARBALL]));

  /** Writes the user's patch layer. JSON is YAML. */
  function configure(config, rows = []) {
    const ours = { id: "pi-deepseek-tools", config: { baseUrl: home.services.url, searchPerMinute: 6000, ...config } };
    const patch = [{ id: "session-title-llm", disabled: true }, ours, ...rows];
    writeFiles(dshHome, { [`profiles/${profile}/cordis.patch.yml`]: patch });
  }

  /** Takes the options of `converse`, the plugin's `config`, more patch `rows`, and `env`. */
  function run({ config, rows, env, ...conversation }) {
    configure(config, rows);
    return home.converse(() => start(["--profile", profile, "Go on."], env), conversation);
  }
  return {
    ...home,
    dshHome,
    installed: join(dshHome, "profiles", profile, "node_modules/pi-deepseek-tools"),
    start,
    configure,
    run,
  };
}
