// The background process that keeps one server, and runs the commands that are given for it.

import fs from 'node:fs';
import type { Socket } from 'node:net';
import { Cancelled } from '#shared/failure.ts';
import { listenAs } from '../../host/kept/listening.ts';
import { link } from '../../host/kept/wire.ts';
import { deferred } from '../../host/waiting.ts';
import { type KeeperState, onBehalfOf } from '../command.ts';
import { runForCaller } from '../program.ts';
import type { Terminal } from '../terminal.ts';
import type { KeeperFunctions } from './client.ts';

const LOOK_MS = 500;
/** The command that started this process may have been killed before it said what to keep. */
const UNUSED_MS = 30_000;

/** Changes when the workbench is installed anew. Electron makes up the dates of what is inside a package. */
function installation(): string {
  const program = process.argv[1] ?? '';
  const holder = /^.*(?=[\\/][^\\/]+\.asar[\\/])/.exec(program)?.[0] ?? program;
  const { ino, mtimeMs } = fs.statSync(holder, { throwIfNoEntry: false }) ?? {};
  return `${ino} ${mtimeMs}`;
}

/** What a caller who has left would have been told is dropped. */
function remoteTerminal(remote: ReturnType<typeof link<Required<Terminal>>>): Terminal {
  const unheard = () => undefined;
  return {
    write: (...result) => remote.write(...result).catch(unheard),
    prompt: (question) => remote.prompt(question).catch(unheard),
    readInput: () => remote.readInput(),
    say: (diagnostic) => void remote.say.asEvent(diagnostic).catch(unheard),
    progress: (doing) => void remote.progress.asEvent(doing).catch(unheard),
    attach: (media) => void remote.attach.asEvent(media).catch(unheard),
  };
}

export async function keep(name: string): Promise<number> {
  const listening = await listenAs(name);
  // Whichever process was first, there is now one to talk to.
  process.stdout.write('\n');
  if (!listening) return 0;
  const { keeper, listener, withdraw } = listening;
  const [installed, ended] = [installation(), deferred()];
  let commands = 0;
  let lastUsed = Date.now();
  let ending: Promise<unknown> | undefined;
  const state: KeeperState = {
    idleMs: UNUSED_MS,
    end: () => (ending ??= Promise.all([withdraw(), state.kept?.stop()])),
  };
  const exit = () => void state.end().finally(ended.resolve);

  function serve(socket: Socket): void {
    const left = new AbortController();
    const functions: KeeperFunctions = {
      describe: async () => state.kept?.facts(),
      async run(args, facts) {
        commands++;
        try {
          const caller = { ...facts, terminal, signal: left.signal, kept: state.kept, keeper: state };
          return await onBehalfOf(caller, () => runForCaller(args));
        } finally {
          commands--;
          lastUsed = Date.now();
        }
      },
    };
    const terminal = remoteTerminal(link(socket, keeper.token, functions));
    socket.on('close', () => {
      left.abort(new Cancelled());
      if (ending && commands === 0) exit();
    });
  }

  listener.on('connection', serve);
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, exit);
  setInterval(() => {
    const isIdle = commands === 0 && (ending || Date.now() - lastUsed > state.idleMs);
    const isOrphaned = !ending && !(fs.existsSync(keeper.file) && fs.existsSync(keeper.folder));
    // After an upgrade, the code that it has yet to load is gone.
    if (isIdle || isOrphaned || installation() !== installed) exit();
  }, LOOK_MS);
  await ended.promise;
  return 0;
}
