import { isReadOnly } from '#shared/items.ts';
import { type JsonObject, stringifyJson } from '#shared/json.ts';
import type { Approval } from '#shared/questions.ts';
import { shortHash } from '../hash.ts';
import type { HostServices } from '../services.ts';
import type { StateFile } from '../storage/state-file.ts';

export interface Call {
  serverName: string;
  fingerprint: string;
  workspace?: string;
  /** Every listed tool of that name. The server decides which of them runs. */
  tools: JsonObject[];
  toolName: string;
  arguments: string;
  isByApp?: boolean;
}

export type SamplingTerms = Required<Pick<Approval, 'serverName' | 'fingerprint' | 'sampling'>>;

/** Decides which tool calls need the user's word, and remembers what they allowed. */
export class Approvals {
  private readonly untilQuit = new Map<string, Approval>();

  constructor(
    private stored: StateFile<Approval>,
    private readonly services: Pick<HostServices, 'ask' | 'publish'>,
  ) {}

  /** Each profile has its own approvals. */
  switchFile(stored: StateFile<Approval>): void {
    this.stored = stored;
    this.untilQuit.clear();
    this.publish();
  }

  list(): Approval[] {
    return [...Object.values(this.stored.read()), ...this.untilQuit.values()];
  }

  /** Returns the arguments to send, which the user may have edited. Rejects with `Cancelled` on a denial. */
  async confirm(call: Call, signal?: AbortSignal): Promise<string> {
    const { serverName, fingerprint, workspace, tools, toolName } = call;
    const covers = (approval: Approval) =>
      !approval.sampling &&
      approval.fingerprint === fingerprint &&
      (approval.tool ?? toolName) === toolName &&
      (approval.scope !== 'workspace' || approval.workspace === workspace);
    if ((tools.length > 0 && tools.every(isReadOnly)) || this.list().some(covers)) return call.arguments;

    const definition = stringifyJson(tools.find((tool) => !isReadOnly(tool)) ?? { name: toolName });
    const question = {
      kind: 'approval',
      serverName,
      toolName,
      definition,
      arguments: call.arguments,
      isByApp: call.isByApp,
    } as const;
    const { scope, wholeServer, arguments: approved } = await this.services.ask(question, signal);
    if (scope !== 'once') {
      const tool = wholeServer ? undefined : toolName;
      this.grant({ fingerprint, serverName, tool, scope, workspace: scope === 'workspace' ? workspace : undefined });
    }
    return approved;
  }

  samplingConsent({ fingerprint, sampling }: SamplingTerms): Approval | undefined {
    const given = this.list().filter(
      (approval) => approval.fingerprint === fingerprint && approval.sampling === sampling,
    );
    return given.find(({ isRefusal }) => isRefusal) ?? given[0];
  }

  /** Without an id, revokes all. */
  revoke(id?: string): void {
    if (id === undefined) {
      this.untilQuit.clear();
      this.stored.write({});
    } else if (!this.untilQuit.delete(id)) {
      this.stored.set(id, undefined);
    }
    this.publish();
  }

  publish(): void {
    this.services.publish({ approvals: this.list() });
  }

  grant(terms: Omit<Approval, 'id'>): void {
    const approval = { id: shortHash(terms), ...terms };
    if (approval.scope === 'session') this.untilQuit.set(approval.id, approval);
    else this.stored.set(approval.id, approval);
    this.publish();
  }
}
