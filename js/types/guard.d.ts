/** What a guard wants done. `text` is for the model when it nudges, and for the user when it stops. */
export interface GuardStep {
  kind: "retried" | "nudged" | "stopped";
  rule: string;
  text: string;
}

export function guardLimits(): { rememberedCalls: number; stride: number };

/** Watches for stalls and loops from one user message to the next. */
export class RunGuard {
  /** Judges a finished reply that makes no call. `followsCall`: a call has run since the last such reply. */
  reply(text: string, prompt: string, followsCall: boolean): GuardStep | null;
  /** Judges a reply's calls before they run, each given as the id of its latest exchange. */
  calls(turn: number, ids: (number | undefined)[]): GuardStep | null;
  /** Hears a result. `id` stays the same while a call keeps getting the same result. */
  result(turn: number, id: number, failed: boolean, waits: boolean): GuardStep | null;
}

export function callWaits(tool: string, argumentsJson: string, error?: string): boolean;

/** Watches the text and reasoning of one reply. */
export class RepetitionGuard {
  push(text: string): GuardStep | null;
}

export function judgeSummary(text: string, makesCall: boolean, attempt: number): GuardStep | null;
