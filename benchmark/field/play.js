// Plays faults through real Pi, behind the gate.
import assert from "node:assert/strict";
import { call } from "../../__test__/support/model.js";
import { startPi } from "../../__test__/support/pi.js";
import { writeFiles } from "../../__test__/support/sandbox.js";
import { at } from "../measure.js";
import { REACHED } from "./gate.js";

/** @import { Fault, Outcome } from "./faults.js" */

/**
 * @param {Fault[]} faults
 * @param {{ extensions: string[], env?: Record<string, string> }} subject
 * @returns {Promise<Outcome[]>}
 */
export async function play(faults, { extensions, env }) {
  const pi = await startPi({ extensions: [...extensions, at("field/gate.js")], env });
  const withItsFiles =
    ({ files, reply }) =>
    () => {
      writeFiles(pi.cwd, files);
      return reply;
    };
  try {
    await pi.reset();
    const probe = await pi.prompt([call("bash", { command: "exit 0" })]);
    assert.ok(probe.results[0].text.startsWith(REACHED), "The gate does not hold, so nothing recorded is played.");
    const outcomes = [];
    for (const { earlier = [], files = {}, replies, judge } of faults.map((fault) => fault.play)) {
      await pi.reset();
      if (earlier.length > 0) await pi.prompt(earlier.map(withItsFiles));
      writeFiles(pi.cwd, files);
      outcomes.push(judge(await pi.prompt(replies)));
    }
    return outcomes;
  } finally {
    await pi.stop();
  }
}
