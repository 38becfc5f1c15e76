// The server that an eval runs against: a process of its own, as for saved calls, which can ask nobody anything.

import type { EvalCase, EvalSuite } from '#shared/evals/format.ts';
import { Cancelled } from '#shared/failure.ts';
import type { HostName } from '#shared/hosts.ts';
import { didYouMean, nearestName } from '#shared/nearest-name.ts';
import { describeUnknown, unknownArguments } from '#shared/schema/unknown-arguments.ts';
import { type ListedServer, listTools } from '../chat/toolset.ts';
import { folderOf } from '../saved/projects.ts';
import { remembering } from '../saved/remembering.ts';
import { TestProcesses } from '../saved/test-processes.ts';
import type { RunnerParts, TestServer } from '../saved/test-server.ts';
import type { Server } from '../servers/server.ts';
import type { HostServices } from '../services.ts';
import { unlessAborted } from '../waiting.ts';

export interface EvalFile {
  /** Its whole path. */
  file: string;
  suite: EvalSuite;
  /** The listed server, once the file's project may use it. It is neither started nor stopped. */
  server(): Promise<Server>;
}

export class Bench {
  private readonly processes: TestProcesses;

  constructor(
    parts: RunnerParts,
    private readonly as: HostName | undefined,
    private readonly signal: AbortSignal | undefined,
  ) {
    const ask = () => Promise.reject(new Cancelled());
    const services: HostServices = { ...parts.services, ask, isAttended: false, withheld: ['sampling'] };
    this.processes = new TestProcesses({ ...parts, services }, signal);
  }

  /** A new process if the last may have state, or has ended. Calls must not overlap. */
  async serverFor({ file, server: find }: EvalFile): Promise<TestServer> {
    const listed = await find();
    const call = { version: 1 as const, server: listed.entry.name, steps: [] };
    const server = await this.processes.for({
      file,
      call,
      server: listed,
      folder: folderOf(file),
      givenHost: { as: this.as },
    });
    if (server.signIn.authorizer) server.signIn.authorizer.isUnattended = true;
    await unlessAborted(server.listed('tools'), this.signal);
    return server;
  }

  close(): Promise<string[]> {
    return this.processes.close();
  }
}

export async function toolsOf(server: Server): Promise<ListedServer> {
  const picks = { [server.entry.id]: { isOn: true, except: [] } };
  const [listed] = await listTools([server], { picks, messages: [] }, () => true);
  return listed as ListedServer;
}

const toolsByKey = remembering(({ tools }: ListedServer) => new Map(tools.map((tool) => [tool.key, tool])));

/** Why no trial of a case would tell anything of the model. */
export function problemOf(
  { calls = [], forbid = [], history = [] }: EvalCase,
  listed: ListedServer,
): string | undefined {
  const byKey = toolsByKey(listed);
  const named = [...calls, ...history.flatMap((message) => message.calls ?? [])].map(({ tool }) => tool);
  const lacking = [...named, ...forbid]
    .filter((name) => !byKey.has(name))
    .map((name) => `The server lists no tool named "${name}".${didYouMean(nearestName(name, byKey.keys()))}`);
  const unfit = calls.flatMap(({ tool, arguments: values }) => {
    const { keptBack, definition } = byKey.get(tool) ?? {};
    if (keptBack) return `No model is offered ${tool}. ${keptBack}`;
    return definition
      ? unknownArguments(definition.inputSchema, values).map((each) => describeUnknown(each, tool))
      : [];
  });
  return [...new Set([...lacking, ...unfit])].join(' ') || undefined;
}
