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

/** The settings of each enabled server in some `mcp.json` files, as text, by namespace. */
export function configuredMcpServers(configFiles: string[]): Record<string, string>;

/** How long to wait for an MCP server that is still connecting, given what is known about it. */
export function serenaPatienceMs(about: string, failureShows: boolean): number;

/** Takes a conversation's messages in order, and judges the calls of its latest reply. */
export class StrictMode {
  startReply(): void;
  addCall(id: string, tool: string, input: object): void;
  addError(id: string, text: string): void;
  judge(toolset: Toolset, cwd: string, tool: string, input: object): { rule: string; reason: string } | null;
}
