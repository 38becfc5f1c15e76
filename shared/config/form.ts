import type { Transport } from './definition.ts';

export const FORM_FIELDS = ['command', 'args', 'env', 'url', 'headers'] as const;

/** What the server form shows of an entry. Whatever else the entry has is left as it is. */
export type ServerFields = {
  type: Transport;
  command?: string;
  args?: string[];
  env?: Record<string, string | null>;
  url?: string;
  headers?: Record<string, string>;
  dev?: { watch: string[] };
};
