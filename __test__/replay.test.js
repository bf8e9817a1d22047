import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { startPi } from "./support/pi.js";
import { CASE_FILES, casesIn, judge } from "./support/replay.js";

let subject;
let stock;
before(async () => {
  [subject, stock] = await Promise.all([startPi(), startPi({ extensions: [] })]);
});
after(() => Promise.all([subject.stop(), stock.stop()]));

for (const file of CASE_FILES) {
  describe(file, () => {
    for (const testCase of casesIn(file)) {
      test(`${testCase.kind}/${testCase.id}`, async () => {
        const outcome = await judge(testCase, subject, stock);
        assert.match(outcome.verdict, /^(right|asked)$/, JSON.stringify(outcome, null, 2));
      });
    }
  });
}
