// `npm test`: the static checks, the Rust tests, then the tests through the real Pi.
import { buildDebug, run, runTests } from "./run.js";

run("npm", ["run", "lint"]);
run("cargo", ["test", "--locked", "--quiet"]);
buildDebug();
runTests(["__test__/*.test.js"]);
