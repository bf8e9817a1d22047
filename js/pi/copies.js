// Lets only the first loaded copy of this extension act, and warns of others like it.

const ROLL_CALL = "pi-deepseek-tools:roll-call";
/** Pi lists commands but not extensions, and this command is that package's. */
const RIVAL_COMMAND = /^deepseek-tools-status(:\d+)?$/;

const SECOND_COPY = 'A second copy is loaded and stays inactive. Remove one; "pi list" shows what is installed.';
const RIVAL =
  '@bacnh85/pi-deepseek-tools is loaded too, so the model gets guidance from both. Remove one; "pi list" shows what is installed.';

/** Kept in the module, which outlives `/reload` and `/new`, so that each warning is given once. @type {Set<string>} */
const warned = new Set();

/**
 * @param {import("@earendil-works/pi-coding-agent").ExtensionAPI} pi
 * @param {import("./runtime.js").Runtime} runtime
 */
export function yieldToOtherCopies(pi, runtime) {
  if (runtime.dormant) return;
  const rollCall = { answered: false };
  pi.events.emit(ROLL_CALL, rollCall);
  if (rollCall.answered) {
    runtime.dormant = "another copy is active";
    return;
  }

  /** @type {Set<string>} */
  const warnings = new Set();
  const stopAnswering = pi.events.on(ROLL_CALL, (call) => {
    /** @type {typeof rollCall} */ (call).answered = true;
    warnings.add(SECOND_COPY);
  });
  pi.on("session_shutdown", stopAnswering);
  pi.on("session_start", () => {
    if (pi.getCommands().some(({ name }) => RIVAL_COMMAND.test(name))) warnings.add(RIVAL);
    for (const warning of warnings.difference(warned)) {
      warned.add(warning);
      runtime.notice(warning);
    }
  });
  runtime.statusRows.push(() => [...warnings].map((value) => ({ label: "Warning", value })));
}
