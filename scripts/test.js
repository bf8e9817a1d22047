// `npm test`: the static checks, the Rust tests, then the tests through the real Pi.
import { providePrograms, TMUX } from "./programs.js";
import { buildDebug, run, runTests } from "./run.js";

providePrograms([TMUX]);
run("npm", ["run", "lint"]);
run("cargo", ["test", "--locked", "--quiet"]);
buildDebug();
run(process.execPath, ["scripts/types.js", "--check"]);
runTests(["__test__/*.test.js"]);
