import { Fault } from '#shared/failure.ts';
import { HOST_LABELS, type RunnableHost } from '#shared/hosts.ts';
import type { HostServices } from '../services.ts';
import { findProgram } from '../transports/executable.ts';
import { PROGRAMS } from './programs.ts';

type Preparer = Pick<HostServices, 'prepareEnvironment'>;

export async function locateHost(host: RunnableHost, services: Preparer): Promise<string> {
  const { command, npmPackage } = PROGRAMS[host];
  await services.prepareEnvironment?.(command);
  const file = findProgram(command, process.env);
  if (file) return file;
  throw new Fault('configuration', `${HOST_LABELS[host]} is not installed: "${command}" is not on PATH.`, {
    hint: `Install it with "npm install -g ${npmPackage}". It needs no account for this.`,
  });
}

/** The package on npm to install, unless the host's program is on PATH. */
export async function missingPackage(host: RunnableHost, services: Preparer): Promise<string | undefined> {
  const { command, npmPackage } = PROGRAMS[host];
  await services.prepareEnvironment?.(undefined);
  return findProgram(command, process.env) ? undefined : npmPackage;
}
