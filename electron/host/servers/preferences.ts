import type { ClientOptions } from '#shared/client-options.ts';
import type { RunOn } from '#shared/config/definition.ts';
import type { ProtocolChoice } from '#shared/mcp.ts';
import type { SignInPreferences } from '../auth/server-sign-in.ts';
import type { ServerEntry } from '../config/entry.ts';
import { hash } from '../hash.ts';
import type { Era } from '../protocol/connect.ts';
import type { StateFile } from '../storage/state-file.ts';

/** What the workbench remembers of a server, outside the file that defines it. */
export interface ServerPreferences extends SignInPreferences {
  protocol?: ProtocolChoice;
  era?: { value: Era; fingerprint: string };
  client?: ClientOptions;
  enabled?: boolean;
  /** By workspace. It wins over `enabled`. */
  enabledIn?: Record<string, boolean>;
  startsOnOpen?: boolean;
  runOn?: RunOn;
  /** The fingerprint of the definition whose lists are cached. */
  listedFor?: string;
  /** The gallery that it was installed from, with a hash of what was installed. */
  registry?: { address: string; definition: string };
}

export class Preferences {
  constructor(private readonly file: StateFile<ServerPreferences>) {}

  get all(): Record<string, ServerPreferences> {
    return this.file.read();
  }

  of(serverId: string): ServerPreferences {
    return this.all[serverId] ?? {};
  }

  change(serverId: string, change: ServerPreferences): void {
    const before = this.of(serverId);
    if (JSON.stringify({ ...before, ...change }) !== JSON.stringify(before))
      this.file.update(serverId, (now) => ({ ...now, ...change }));
  }

  forget(serverId: string): void {
    this.file.set(serverId, undefined);
  }

  /** The entries with what the user chose for each. */
  applyTo(entries: ServerEntry[], workspace: string | undefined): ServerEntry[] {
    const { all } = this;
    return entries.map((entry) => {
      const { protocol, client, enabled, enabledIn, startsOnOpen, runOn = entry.runOn, registry } = all[entry.id] ?? {};
      const isEnabled = enabledIn?.[workspace ?? ''] ?? enabled ?? !(entry.definition.disabled || entry.isSwitchedOff);
      const isAsInstalled = registry !== undefined && registry.definition === hash(entry.definition);
      return {
        ...entry,
        protocol,
        client,
        isDisabled: !isEnabled,
        startsOnOpen,
        runOn,
        registry: isAsInstalled ? registry.address : undefined,
      };
    });
  }
}
