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

/** Each entry starts with a block's index. A recovered call goes after that block. */
export interface Revision {
  texts: [number, string][];
  calls: [number, Verdict][];
  recovered: [number, Verdict][];
}

/** A `T` for `unpack` in js/patch.js. */
export type Packed<T> = (string | [json: string, paths: string, strings: string[]]) & { unpacked?: T };

export type Block =
  [kind: "text" | "reasoning", text: string] | [kind: "call", name: string, parsedOrText: unknown, textAsSent?: string];

/** The judging methods give `null` when nothing changes. */
export class Toolbox {
  constructor(tools: ToolSpec[], recovery: boolean, cwd?: string);
  realName(name: string): string | null;
  judgeCall(name: string, parsedOrText: unknown): Packed<Verdict> | null;
  judgeScriptCall(name: string, parsed: unknown, runsAlone: boolean): Packed<Verdict> | null;
  judgeReply(blocks: Block[], finished: boolean, history: (word: string) => string[]): Packed<Revision> | null;
}
