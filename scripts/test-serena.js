// `npm run test:serena`: the real Serena and a real language server, through the real Pi.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { providePrograms } from "./programs.js";
import { buildDebug, CACHE, cachedPackage, run, runTests } from "./run.js";

const VERSION = "2.1.0";
const venv = join(CACHE, `serena-${VERSION}`);

if (!existsSync(join(venv, "bin/serena"))) {
  providePrograms([{ name: "Python 3.11 or newer", command: "python3", oldest: "3.11", conda: "python=3.11" }]);
  run("python3", ["-m", "venv", venv]);
  run(join(venv, "bin/pip"), ["install", "--quiet", `serena-agent==${VERSION}`]);
}
buildDebug();
runTests(["__test__/serena/*.test.js"], {
  SERENA: join(venv, "bin/serena"),
  PYRIGHT: join(cachedPackage("pyright", "1.1.414"), "../.bin/pyright-langserver"),
  MCP_ADAPTER: cachedPackage("pi-mcp-adapter", "2.36.0"),
});
