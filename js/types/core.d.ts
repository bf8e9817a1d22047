interface Marked {
  /** It changes nothing, so it may run on the best reading of a call. Any other tool needs certainty. */
  readOnly?: boolean;
}

export interface PlainTool extends Marked {
  name: string;
  /** The JSON Schema of its arguments. */
  parameters?: object;
}

export interface OpenAiTool extends Marked {
  type?: "function";
  function: PlainTool;
}

export interface AnthropicTool extends Marked {
  name: string;
  input_schema: object;
}

export interface McpTool extends Marked {
  name: string;
  inputSchema: object;
  /** `readOnlyHint` counts as `readOnly`. */
  annotations?: { readOnlyHint?: boolean };
}

/** One that the provider defines or runs, or that takes free text. A call to it is "unjudged". */
export interface SchemalessTool {
  type: string;
  name?: string;
  custom?: { name: string };
}

export type Tool = PlainTool | OpenAiTool | AnthropicTool | McpTool | SchemalessTool;

export interface ToolboxOptions {
  /** Go beyond argument repair to leaked markup, broken JSON and other harnesses' names. Default: true. */
  recovery?: boolean;
  /** The folder that the tools work in, so that a `workdir` that names it counts as harmless. */
  cwd?: string;
}

export interface Call {
  name: string;
  /** The text as the model sent it, which is best, or its parse. */
  arguments: string | Record<string, unknown>;
}

/** Plain, OpenAI's, Anthropic's or MCP's. What comes back is always plain. */
export type AnyCall = { id?: string } & (Call | { function: Call } | { name: string; input?: unknown });

export interface RunnableCall {
  name: string;
  arguments: Record<string, unknown>;
}

export type Verdict =
  /** Run `calls`: one, or several if the model ran them together. */
  | { status: "unchanged" | "repaired"; calls: RunnableCall[]; rules: string[] }
  /** Run nothing, and give the model `reason`. "invalid" is what your own validation would also reject. */
  | { status: "refused" | "invalid"; name: string; reason: string; rules: string[] }
  /** It may not be what the model meant. Give it `reason`, and run `withheld` if its next reply has the same again. */
  | { status: "asked"; name: string; reason: string; withheld: RunnableCall[]; rules: string[] }
  /** No such tool, or a schema that cannot be compiled. Treat the call as you would without this library. */
  | { status: "unknown-tool" | "unjudged"; rules: string[] };

export interface Reply {
  text?: string;
  reasoning?: string;
  calls?: AnyCall[];
  /** False if it stopped for length, an error or an abort. Nothing is then repaired or recovered. Default: true. */
  finished?: boolean;
}

export interface JudgedCall extends Call {
  /** Not empty, and unique within the reply. */
  id: string;
  status: Verdict["status"];
  reason?: string;
  rules: string[];
}

export interface JudgedReply {
  text: string;
  reasoning: string;
  calls: JudgedCall[];
  /**
   * The reply has markup that was not certain to be a call, and stays in its text. Give the model `message`, and run
   * these `calls` only if its next reply has them again. There are none when the markup could not be read.
   */
  asked?: { calls: RunnableCall[]; message: string };
}

export interface Toolbox {
  /** The call is never modified. An unchanged one comes back as the same object, unless its arguments were text. */
  repairCall(call: AnyCall): Verdict;
  /** `history` holds the user's messages, files and tool results so far. Markup that repeats one is not run. */
  repairReply(reply: Reply, history?: readonly string[]): JudgedReply;
}

/**
 * Keep the toolbox for as long as the tools stay the same: each schema is compiled once, on its first call.
 * @throws {Error} when the native addon is missing, or a function has no name
 */
export function createToolbox(tools: readonly Tool[], options?: ToolboxOptions): Toolbox;
