// How many faulty replies end as the model meant them, in real Pi.
import { startPi } from "../__test__/support/pi.js";
import { CASE_FILES, casesIn, judge } from "../__test__/support/replay.js";
import { printTable, sized } from "./measure.js";
import { SUBJECTS } from "./subjects.js";

const VERDICTS = ["right", "asked", "bounced", "wrong"];

export async function accuracy() {
  const cases = CASE_FILES.flatMap(casesIn).filter((_, index) => index % sized(1, 50) === 0);
  async function row([name, subject]) {
    const [pi, stock] = await Promise.all([subject, { extensions: [] }].map(startPi));
    try {
      const verdicts = [];
      for (const testCase of cases) verdicts.push((await judge(testCase, pi, stock)).verdict);
      return [name, ...VERDICTS.map((verdict) => String(verdicts.filter((other) => other === verdict).length))];
    } finally {
      await Promise.all([pi.stop(), stock.stop()]);
    }
  }
  printTable(`${cases.length} replies`, ["", ...VERDICTS], await Promise.all(Object.entries(SUBJECTS).map(row)));
}
