export class Audit {
  /** Reads files and folders off the main thread, and gives the report. Rejects with a message for the user. */
  run(paths: string[], models: string, json: boolean): Promise<string>;
  /** One line that says how far it is. */
  progress(): string;
}
