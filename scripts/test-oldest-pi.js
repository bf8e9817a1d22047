// `npm run test:oldest-pi`: the tests through the real Pi, on the oldest that package.json allows, and the notice
// that older ones get.
import { join } from "node:path";
import manifest from "../package.json" with { type: "json" };
import { providePrograms, TMUX } from "./programs.js";
import { buildDebug, cachedPackage, runTests } from "./run.js";

const PI = "@earendil-works/pi-coding-agent";

/** @param {string} version @param {string} entry */
const cliOf = (version, entry = "dist/bundle/cli.js") => join(cachedPackage(PI, version), entry);

providePrograms([TMUX]);
buildDebug();
runTests(["__test__/*.test.js", "__test__/install/too-old-pi.test.js"], {
  PI_CLI: cliOf(manifest.peerDependencies[PI].replace(">=", "")),
  // One with every function that the extension calls, and one without.
  TOO_OLD_PI_CLIS: JSON.stringify([cliOf("1.0.3"), cliOf("0.74.2", "dist/cli.js")]),
});
