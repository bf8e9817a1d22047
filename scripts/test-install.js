// `npm run test:install`: every way to install the package, and the workflows that release it.
import { join } from "node:path";
import { providePrograms } from "./programs.js";
import { buildDebug, CACHE, run, runTests } from "./run.js";

providePrograms([{ name: "actionlint", command: "actionlint", oldest: "1.7", conda: "actionlint" }]);
run("actionlint", []);
buildDebug();

// The routes build from source in the release profile. Without optimisation, and sharing a folder, that takes seconds.
runTests(["__test__/install/{routes,addon,publish}.test.js"], {
  CARGO_TARGET_DIR: join(CACHE, "install-target"),
  CARGO_PROFILE_RELEASE_OPT_LEVEL: "0",
  CARGO_PROFILE_RELEASE_LTO: "off",
  CARGO_PROFILE_RELEASE_CODEGEN_UNITS: "16",
});
