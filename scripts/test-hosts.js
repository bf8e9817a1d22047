// `npm run test:hosts`: installs the packed package into the real OpenCode and DeepSeek Harness, and tests it there.
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { provideChromium } from "./chromium.js";
import { debugTarball } from "./debug-tarball.js";
import { CACHE, cachedPackage, run, runTests } from "./run.js";

const HOSTS = join(CACHE, "hosts");
const OPENCODE_VERSIONS = ["2.1.2", "2.2.5"];
const DSH_VERSION = "0.1.0-rc.8";

/** DSH's own ranges select later releases of Cordis, with which it does not boot. */
const CORDIS = {
  "@deepseek-ai/cordis": "4.0.1",
  "@deepseek-ai/cordis-plugin-group": "1.0.1",
  "@deepseek-ai/cordis-plugin-hmr": "1.0.16",
  "@deepseek-ai/cordis-plugin-include": "1.0.6",
  "@deepseek-ai/cordis-plugin-loader": "1.0.2",
  "@deepseek-ai/cordis-plugin-timer": "1.1.3",
};

// DSH manages its plugins with pnpm, and npm takes minutes to resolve DSH itself.
process.env.PATH = `${join(cachedPackage("pnpm", "10.34.11"), "../.bin")}${delimiter}${process.env.PATH}`;

// `@opencode/cli` would bring the builds for other C libraries and processors too.
const build = `@opencode/cli-${process.platform}-${process.arch}`;
const openCodes = OPENCODE_VERSIONS.map((version) => [`opencode-${version}`, `npm:${build}@${version}`]);
const dependencies = { "@deepseek-ai/dsh": DSH_VERSION, ...Object.fromEntries(openCodes) };
mkdirSync(HOSTS, { recursive: true });
writeFileSync(
  join(HOSTS, "package.json"),
  JSON.stringify({ private: true, dependencies, pnpm: { overrides: CORDIS } }),
);
const options = ["--node-linker=hoisted", "--no-frozen-lockfile", "--ignore-scripts", "--loglevel=error"];
run("pnpm", ["install", ...options], { cwd: HOSTS });

const files = process.argv.length > 2 ? process.argv.slice(2) : ["__test__/hosts/*.test.js"];
// On two cores Node would run one file at a time.
runTests(["--test-concurrency=2", ...files], {
  HOSTS: join(HOSTS, "node_modules"),
  OPENCODE_VERSIONS: OPENCODE_VERSIONS.join(),
  TARBALL: debugTarball(),
  CHROMIUM: provideChromium(),
  PLAYWRIGHT: cachedPackage("playwright-core", "1.64.1"),
});
