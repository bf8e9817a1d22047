export interface FailedCall {
  tool: string;
  error: string;
  /** False for a call that was unknown, invalid, refused or blocked. */
  executed: boolean;
  /** Whether the call was refused for its arguments. */
  malformed: boolean;
  /** False if another extension replaced the tool. */
  builtIn: boolean;
  path: string | null;
  edits: [oldText: string, newText: string][];
  activeTools: string[];
}

/** Gives the hints of one conversation. */
export class Hints {
  constructor(cwd: string);
  hint(call: FailedCall): string | null;
}
