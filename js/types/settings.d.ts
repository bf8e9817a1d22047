export interface SettingEntry {
  key: string;
  variable: string;
  value: string | number | boolean;
  source: "variable" | "project" | "user" | "default";
  secret: boolean;
}

export function resolveSettings(
  variables: Record<string, string>,
  merged: unknown,
  user: unknown,
): { entries: SettingEntry[]; notices: string[] };

export class Scope {
  constructor(models?: string);
  covers(provider: string, model: string): boolean;
}
