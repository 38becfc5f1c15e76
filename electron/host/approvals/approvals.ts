import { Fault } from '#shared/failure.ts';
import { isReadOnly } from '#shared/items.ts';
import { type JsonObject, own, stringifyJson, withSortedKeys } from '#shared/json.ts';
import type { Approval } from '#shared/questions.ts';
import { shortHash } from '../hash.ts';
import type { HostServices } from '../services.ts';
import type { StateFile } from '../storage/state-file.ts';
import { JustAllowed } from './just-allowed.ts';

export interface Call {
  serverId: string;
  serverName: string;
  fingerprint: string;
  workspace?: string;
  /** All that the server lists. */
  listed: JsonObject[];
  toolName: string;
  arguments: string;
  isByApp?: boolean;
  isAutomatic?: boolean;
  /** The user is writing this server, so a change to a tool is their own. */
  isOwnWork?: boolean;
}

export type SamplingTerms = Required<Pick<Approval, 'serverId' | 'serverName' | 'fingerprint' | 'sampling'>>;

function hashesOf(tools: JsonObject[]): Record<string, string> {
  const hashes = new Map<string, string>();
  for (const tool of tools)
    hashes.set(String(tool.name), shortHash(hashes.get(String(tool.name)), withSortedKeys(tool)));
  return Object.fromEntries(hashes);
}

/** Decides which tool calls need the user's word, and remembers what they allowed. */
export class Approvals {
  readonly justAllowed = new JustAllowed();
  private readonly untilQuit = new Map<string, Approval>();

  constructor(
    private stored: StateFile<Approval>,
    private readonly services: Pick<HostServices, 'ask' | 'publish'>,
  ) {}

  /** Each profile has its own approvals. */
  switchFile(stored: StateFile<Approval>): void {
    this.stored = stored;
    this.justAllowed.clear();
    this.untilQuit.clear();
    this.publish();
  }

  list(): Approval[] {
    return [...Object.values(this.stored.read()), ...this.untilQuit.values()];
  }

  /** Returns the arguments to send, which the user may have edited. Rejects with `Cancelled` on a denial. */
  async confirm(call: Call, signal?: AbortSignal): Promise<string> {
    const { serverId, serverName, fingerprint, workspace, listed, toolName, isByApp, isAutomatic } = call;
    // The server decides which of several tools of one name runs.
    const tools = listed.filter(({ name }) => name === toolName);
    if (tools.length > 0 && tools.every(isReadOnly)) return call.arguments;
    const given = this.list().filter(
      (approval) =>
        !approval.sampling &&
        !approval.project &&
        approval.fingerprint === fingerprint &&
        (approval.tool ?? toolName) === toolName &&
        (approval.scope !== 'workspace' || approval.workspace === workspace) &&
        (approval.isAutomatic || !isAutomatic),
    );
    if (call.isOwnWork && given.some(({ tool }) => tool === undefined)) return call.arguments;
    const current = own(hashesOf(tools), toolName);
    if (given.some(({ definitions = {} }) => (own(definitions, toolName) ?? current) === current))
      return call.arguments;
    const hasChanged = given.length > 0;
    if (isAutomatic)
      throw new Fault(
        'workbench',
        `${toolName} was not run again, because ${hasChanged ? 'its definition changed' : 'it is not read-only'}.`,
      );

    const definition = stringifyJson(tools.find((tool) => !isReadOnly(tool)) ?? { name: toolName });
    const question = {
      kind: 'approval',
      serverName,
      toolName,
      definition,
      arguments: call.arguments,
      isByApp,
      hasChanged,
    } as const;
    const { scope, wholeServer, arguments: approved } = await this.services.ask(question, signal);
    if (scope !== 'once') {
      const terms = {
        fingerprint,
        serverId,
        serverName,
        tool: wholeServer ? undefined : toolName,
        scope,
        workspace: scope === 'workspace' ? workspace : undefined,
      };
      this.grant(terms, wholeServer ? listed : tools);
    }
    return approved;
  }

  samplingConsent({ serverId, fingerprint, sampling }: SamplingTerms): Approval | undefined {
    const given = this.list().filter(
      // A refusal outlasts an edit of the server, and a consent does not.
      (approval) =>
        (approval.fingerprint === fingerprint || (approval.isRefusal && approval.serverId === serverId)) &&
        approval.sampling === sampling,
    );
    return given.find(({ isRefusal }) => isRefusal) ?? given[0];
  }

  /** Lets a project's saved calls use one of the user's own servers. */
  grantProject({ id: serverId, name: serverName }: { id: string; name: string }, project: string): void {
    this.grant({ serverId, serverName, project, fingerprint: '', scope: 'always' });
  }

  isProjectAllowed(serverId: string, project: string): boolean {
    return this.list().some((approval) => approval.serverId === serverId && approval.project === project);
  }

  /** Without an id, revokes all. */
  revoke(id?: string): void {
    this.justAllowed.clear();
    if (id === undefined) {
      this.untilQuit.clear();
      this.stored.clear();
    } else if (!this.untilQuit.delete(id)) {
      this.stored.set(id, undefined);
    }
    this.publish();
  }

  publish(): void {
    this.services.publish({ approvals: this.list().map(({ definitions: _, ...approval }) => approval) });
  }

  grant(terms: Omit<Approval, 'id'>, tools: JsonObject[] = []): void {
    const approval = { id: shortHash(terms), ...terms, definitions: hashesOf(tools) };
    if (approval.scope === 'session') this.untilQuit.set(approval.id, approval);
    else this.stored.set(approval.id, approval);
    this.publish();
  }
}
