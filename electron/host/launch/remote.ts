import type { RunOn, StdioDefinition } from '#shared/config/definition.ts';
import { Fault } from '#shared/failure.ts';
import { shellWord } from '#shared/shell.ts';
import type { Environment } from '../services.ts';
import type { ProcessLaunch } from '../transports/executable.ts';

/** Reads one line from stdin and runs it. So the variables, and their secrets, are on no command line. */
const BOOTSTRAP = `nl=$(printf '\\n.'); nl=\${nl%.}; IFS= read -r setup && eval "$setup"`;

/** The far side expands a leading "~", and puts line breaks back. */
function remoteWord(word: string): string {
  const home = /^~(?=$|\/)/.test(word) ? '"$HOME"' : '';
  return home + shellWord(home ? word.slice(1) : word).replaceAll('\n', `'"$nl"'`);
}

function setupLine({ command, args, cwd }: StdioDefinition, variables: Record<string, string | null>): string {
  const assignments = Object.entries(variables).map(([name, value]) => {
    if (value === null) return `unset ${remoteWord(name)}`;
    return name === 'PATH' ? `export PATH="$PATH":${remoteWord(value)}` : `export ${remoteWord(`${name}=${value}`)}`;
  });
  return [
    ...(cwd ? [`cd ${remoteWord(cwd)}`] : []),
    ...assignments,
    `exec ${[command, ...args].map(remoteWord).join(' ')}`,
  ].join(' && ');
}

/** A name that starts with a dash would be taken for an option. */
function checkedName(name: string): string {
  if (!/^[^\s-]\S*$/.test(name))
    throw new Fault('configuration', `"${name}" is not the name of a host or a container.`);
  return name;
}

/** There is no terminal for ssh to ask in, so it needs a key or an agent. */
export const sshArguments = (target: string, script: string) => [
  '-T',
  '-o',
  'BatchMode=yes',
  checkedName(target),
  script,
];

export function describeRunOn(runOn: RunOn): string {
  if (runOn.kind === 'ssh') return `${runOn.target}, through ssh`;
  if (runOn.kind === 'docker') return `the container ${runOn.target}, through docker exec`;
  return runOn.kind === 'local' ? 'this machine' : "the folder's dev container, through devcontainer exec";
}

/** The local command that carries stdio to a server on another machine or in a container. */
export function remoteLaunch(
  runOn: RunOn,
  definition: StdioDefinition,
  variables: Record<string, string | null>,
  local: { cwd: string; env: Environment },
): ProcessLaunch {
  const shell = ['sh', '-c', BOOTSTRAP];
  const [command = '', ...args] =
    runOn.kind === 'ssh'
      ? ['ssh', ...sshArguments(runOn.target, shell.map(shellWord).join(' '))]
      : runOn.kind === 'docker'
        ? ['docker', 'exec', '-i', checkedName(runOn.target), ...shell]
        : ['devcontainer', 'exec', '--workspace-folder', local.cwd, ...shell];
  return { ...local, command, args, preamble: setupLine(definition, variables) };
}
