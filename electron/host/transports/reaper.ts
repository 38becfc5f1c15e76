import { spawn } from 'node:child_process';

// Reads a process id, waits for the end of its input, then ends that process's group and descendants.
const POSIX_SCRIPT = `
read -r root || exit
read -r _
kill -0 "-$root" || exit
tree=$(ps -A -o pid= -o ppid= -o pgid= | awk -v root="$root" '
  { parent[$1] = $2; if ($3 == root) member[$1] = 1 }
  END { for (pid in parent) for (at = pid; at + 0 > 1; at = parent[at]) if (at in member) { print pid; break } }')
kill -TERM "-$root" $tree
for _ in 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20; do
  sleep 0.05
  ps -A -o pgid= -o stat= | awk -v root="$root" '$1 == root && $2 !~ /^Z/ { alive = 1 } END { exit !alive }' || break
done
kill -KILL "-$root" $tree`;

const WINDOWS_SCRIPT = 'set /p root= & set /p rest= & taskkill /T /F /PID !root!';

export const reaperCommand = (platform: NodeJS.Platform): [string, string[]] =>
  platform === 'win32' ? ['cmd.exe', ['/d', '/v:on', '/c', WINDOWS_SCRIPT]] : ['/bin/sh', ['-c', POSIX_SCRIPT]];

export interface Reaper {
  watch(pid: number): void;
  /** Ends the watched tree, and resolves when it has. */
  reap(): Promise<void>;
}

/**
 * A small process that ends a server's whole tree once our end of its input closes.
 * The system closes that however the workbench ends, so it works after SIGKILL too.
 */
export function startReaper(): Reaper {
  const [command, args] = reaperCommand(process.platform);
  const child = spawn(command, args, {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    windowsHide: true,
    windowsVerbatimArguments: true,
    env: process.platform === 'win32' ? process.env : { PATH: `/usr/bin:/bin:${process.env.PATH}` },
  });
  const ended = new Promise<void>((resolve) => child.once('exit', () => resolve()).once('error', () => resolve()));
  child.stdin.on('error', () => {});
  return {
    watch: (pid) => void child.stdin.write(`${pid}\n`),
    reap() {
      child.stdin.end();
      return ended;
    },
  };
}
