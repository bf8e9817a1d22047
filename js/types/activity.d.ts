import type { SettingEntry } from "./settings.js";

export interface Status {
  /** `provider/id` */
  model: string | null;
  covered: boolean;
  settings: SettingEntry[];
  rows: { label: string; value: string }[];
  tokens: { cached: number; uncached: number };
}

/** The counts of one conversation. Stored data is passed as JSON text. */
export class Tally {
  constructor(stored: string[]);
  /** Counts something that a feature did, and gives the data to store. */
  record(kind: string, tool: string | undefined, rules: string[]): string;
  footer(): string;
  report(status: Status): string;
}

/** `null` for an entry that has no line. */
export function transcriptLine(stored: string, width: number): string | null;
