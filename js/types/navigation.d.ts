export interface ListedTool {
  name: string;
  description: string;
  /** The names of its parameters. */
  fields: string[];
  exposure: string;
  active: boolean;
}

export class Toolset {
  constructor(tools: ListedTool[], scriptsOnly: boolean, agentDir: string);
  guidance(): string | null;
  /** How Serena is reached, for the status report. */
  serena(): string | null;
  /** Whether tools can come within reach while the active ones stay the same. */
  hasGateway(): boolean;
}

/** How long the first request waits for an MCP server that is still connecting. */
export function serenaPatienceMs(namespace: string, about: string, configFiles: string[]): number;

/** Takes a conversation's messages in order, and judges the calls of its latest reply. */
export class StrictMode {
  startReply(): void;
  addCall(id: string, tool: string, input: object): void;
  addError(id: string, text: string): void;
  judge(toolset: Toolset, cwd: string, tool: string, input: object): { rule: string; reason: string } | null;
}
