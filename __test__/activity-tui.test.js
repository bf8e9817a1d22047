import assert from "node:assert/strict";
import { test } from "node:test";
import { call } from "./support/model.js";
import { NO_TMUX, startTui } from "./support/tui.js";

for (const columns of [80, 160]) {
  test(`the TUI shows lines, the footer, a guard's reason and the report in ${columns} columns`, {
    skip: NO_TMUX,
  }, async (t) => {
    const settings = { quietStartup: true, compaction: { enabled: false, keepRecentTokens: 1 } };
    const tui = await startTui(t, { columns, settings, files: { "notes.md": "pears" } });
    await tui.waitFor(/deepseek-tools: 0 calls saved/);

    const wide = call("工具".repeat(40), {});
    tui.send("Go on.", [call("read", { file_path: "notes.md" }), wide, wide, wide, {}, {}, {}]);
    const screen = await tui.waitFor(/Error: pi-deepseek-tools cancelled the run: 3 replies/);
    assert.match(screen, /^ deepseek-tools: repaired read \(wrong-field-name\)$/m);
    assert.match(screen, /^ deepseek-tools: nudged (工具)+.*…/m);
    assert.match(screen, /^deepseek-tools: 1 call saved$/m);

    tui.send("/compact", [{}, {}, {}]);
    await tui.waitFor(/no\s+usable\s+summary/);
    tui.send("/deepseek-tools");
    await tui.waitFor(/Calls +1 repaired, 0 refused/);
  });
}
