import assert from "node:assert/strict";
import { test } from "node:test";
import { call } from "./support/model.js";
import { NO_TMUX, startTui } from "./support/tui.js";

for (const columns of [40, 80]) {
  test(`the TUI shows lines, the footer, a guard's reason and the report in ${columns} columns`, {
    skip: NO_TMUX,
  }, async (t) => {
    const settings = { quietStartup: true, compaction: { enabled: false, keepRecentTokens: 1 } };
    const tui = await startTui(t, { columns, settings, files: { "notes.md": "pears" } });
    await tui.waitFor(/deepseek-tools: 0 repaired/);

    const wide = call("工具".repeat(40), {});
    tui.send("Go on.", [call("read", { file_path: "notes.md" }), wide, wide, wide, {}, {}, {}]);
    const screen = await tui.waitFor(/cancelled\s+the\s+run:\s+3\s+replies/);
    assert.match(screen, /^ deepseek-tools: repaired read\s+\(wrong-field-name\)$/m);
    assert.match(screen, /^ deepseek-tools: nudged\s+(工具)+.*…\s+\(repeated-call\)$/m);
    assert.match(screen, /^deepseek-tools: 1 repaired$/m);

    tui.send("/compact", [{}, {}, {}]);
    await tui.waitFor(/no\s+usable\s+summary/);
    tui.send("/deepseek-tools");
    await tui.waitFor(/Calls +1 repaired, 0 refused/);
  });
}

test("the TUI offers the command for a DeepSeek model out of scope, and takes it", { skip: NO_TMUX }, async (t) => {
  const tui = await startTui(t, { model: "deepseek/deepseek-v4-flash", settings: { quietStartup: true } });
  await tui.waitFor(/is out of scope.*\/deepseek-tools\s+on/s);
  tui.send("/deepseek-tools on");
  await tui.waitFor(/deepseek-v4-flash is in scope.*deepseek-tools: 0 repaired/s);
  tui.type("/deepseek-tools s");
  await tui.waitFor(/settings +Every setting/);
});
