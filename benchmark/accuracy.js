// How many faulty replies end as the model meant them, in real Pi.
import { startPi } from "../__test__/support/pi.js";
import { CASE_FILES, casesIn, judge } from "../__test__/support/replay.js";
import { PACKAGE } from "../__test__/support/sandbox.js";
import { printTable } from "./measure.js";
import { ENV, INCUMBENT } from "./subjects.js";

export async function accuracy() {
  const cases = CASE_FILES.flatMap(casesIn);
  const stock = await startPi({ extensions: [] });
  const rows = [];
  for (const [name, extensions] of Object.entries({ "stock Pi": [], incumbent: [INCUMBENT], ours: [PACKAGE] })) {
    const pi = await startPi({ extensions, env: ENV });
    const counts = { right: 0, bounced: 0, wrong: 0 };
    for (const testCase of cases) counts[(await judge(testCase, pi, stock)).verdict]++;
    await pi.stop();
    rows.push([name, ...Object.values(counts)]);
  }
  await stock.stop();
  printTable(`${cases.length} replies`, ["", "right", "bounced", "wrong"], rows);
}
