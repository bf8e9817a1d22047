// `npm run test:install`: every way to install the package, and the workflows that release it.
import { join } from "node:path";
import { providePrograms } from "./programs.js";
import { buildDebug, CACHE, cachedPackage, run, runTests } from "./run.js";

providePrograms([{ name: "actionlint", command: "actionlint", oldest: "1.7", conda: "actionlint" }]);
run("actionlint", []);
buildDebug();
// Node 22 comes with an npm that has no trusted publishing.
runTests(["__test__/install/{addon,publish}.test.js"], { NPM_BIN: join(cachedPackage("npm", "11.21.3"), "../.bin") });

// The routes build from source in the release profile. Without optimisation, and sharing a folder, that takes seconds.
runTests(["__test__/install/routes.test.js"], {
  PI_DEEPSEEK_DEBUG_BUILD: "",
  CARGO_TARGET_DIR: join(CACHE, "install-target"),
  CARGO_PROFILE_RELEASE_OPT_LEVEL: "0",
});
