export interface ToolSpec {
  name: string;
  /** JSON Schema, as text. */
  parameters: string;
  inactive?: boolean;
  readOnly?: boolean;
  piBuiltIn?: boolean;
}

export interface Verdict {
  status: "unchanged" | "repaired" | "refused" | "invalid" | "unknown-tool" | "unjudged";
  /** The tool's real name, when the call used another or was recovered. */
  name?: string;
  /** Several when calls were run together. */
  arguments?: Record<string, unknown>[];
  reason?: string;
  rules: string[];
  routine?: true;
  /** The arguments are too deep or too large to store. */
  discard?: true;
}

/** What becomes of one block of a reply. */
export interface Change {
  /** The new text of a block of text or reasoning. */
  text?: string;
  verdict?: Verdict;
  /** Calls that go after the block. */
  recovered?: Verdict[];
}

/** A `T` for `unpack` in js/patch.js. */
export type Packed<T> = (string | [json: string, paths: string, strings: string[]]) & { unpacked?: T };

export type Block =
  [kind: "text" | "reasoning", text: string] | [kind: "call", name: string, parsedOrText: unknown, textAsSent?: string];

/** The judging methods give `null` when nothing changes. */
export interface Toolbox {
  realName(name: string): string | null;
  /** `true` is sure, and `false` only means that the reply needs `judgeReply`. */
  isCleanProse(text: string): boolean;
  isCleanCall(name: string, textAsSent: string): boolean;
  judgeCall(name: string, parsedOrText: unknown): Packed<Verdict> | null;
  judgeScriptCall(name: string, parsed: unknown, runsAlone: boolean): Packed<Verdict> | null;
  judgeReply(blocks: Block[], finished: boolean, history: (word: string) => string[]): Packed<Change[]> | null;
}

export function createToolbox(tools: ToolSpec[], recovery: boolean, cwd?: string): Toolbox;
