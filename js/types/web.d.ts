import type { Settings } from "./native.js";

export type WebService = "deepseek" | "zhihu";

export interface WebTool {
  name: string;
  service: WebService;
  description: string;
  parameters: Record<string, unknown>;
  /** The JSON Schema of `WebOutput.data`. */
  output: Record<string, unknown>;
}

/** What the host knows of keys at the moment of a call. */
export interface WebKeys {
  variables: Record<string, string | null>;
  /** The key that the host's `deepseek` provider uses, and where the host sends it. */
  providerKey?: string;
  providerUrls?: string[];
  opencodeGoKey?: string;
}

export interface WebOutput {
  text: string;
  data: unknown;
  outline: string[];
}

/** A hit of `deepseek_provider`, which backs a host's own search tool. `date` is a Beijing day. */
export interface WebSource {
  url: string;
  title: string;
  text: string;
  date?: string;
}

export interface WebRequest {
  step: "send";
  url: string;
  method: string;
  headers: Record<string, string>;
  body: string | null;
  timeoutMs: number;
}

export type WebOutcome =
  | { step: "done"; output: WebOutput; billed: boolean }
  | { step: "failed"; failure: { kind: string; message: string; hint: string }; text: string; billed: boolean };

export type WebEnding = "complete" | "timedOut" | "broken" | "cancelled";

export class WebCall {
  next(ending: WebEnding): { step: "wait"; ms: number } | WebRequest | WebOutcome;
  receiveHead(status: number, retryAfter: string | null): void;
  /** Whether to read on. */
  receive(bytes: Uint8Array): boolean;
  progress(): string | null;
}

export class WebClient {
  constructor(settings: Settings, logFolder: string);
  option(key: string): boolean;
  notices(): string[];
  tools(): WebTool[];
  keyVariables(service: WebService): string[];
  hasKey(service: WebService, keys: WebKeys): boolean;
  status(service: WebService, keys: WebKeys): string;
  logService(service: WebService, keys: WebKeys): void;
  logStart(registered: string[]): void;
  start(tool: string, argumentsJson: string, keys: WebKeys): WebCall;
}

export function wrapWebText(text: string, width: number): string[];
