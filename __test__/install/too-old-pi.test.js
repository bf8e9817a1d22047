import assert from "node:assert/strict";
import { test } from "node:test";
import manifest from "../../package.json" with { type: "json" };
import { printPi } from "../support/pi.js";

const oldest = manifest.peerDependencies["@earendil-works/pi-coding-agent"].replace(">=", "");

for (const cli of JSON.parse(process.env.TOO_OLD_PI_CLIS)) {
  test(`Pi ${cli.match(/pi-coding-agent-([\d.]+)/)[1]} gets one notice and works as before`, async () => {
    const { stdout, stderr, code, requests } = await printPi({ cli });
    const notice = `This extension needs Pi ${oldest} or newer and stays inactive. Run "pi update".`;
    assert.deepEqual(
      { stdout, stderr, code },
      { stdout: "Done.\n", stderr: `pi-deepseek-tools: ${notice}\n`, code: 0 },
    );
    assert.doesNotMatch(JSON.stringify(requests), /tool_selection/);
  });
}
