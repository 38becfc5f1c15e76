// Runs inside the isolation: plays one conversation in a host, which starts the server by itself.

import { writeFile } from 'node:fs/promises';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { locateHost } from '../../electron/host/real-hosts/installed.ts';
import { fullNameOf } from '../../electron/host/real-hosts/naming.ts';
import { ProgramRun } from '../../electron/host/real-hosts/program-run.ts';
import { PROGRAMS } from '../../electron/host/real-hosts/programs.ts';
import { fetchTools } from '../../electron/host/real-hosts/script.ts';
import { ScriptedModel } from '../../electron/host/real-hosts/scripted-model.ts';
import type { Conversation } from './host-programs.ts';

/** Hosts that read a changed list at all take up to a second over it. */
const WAITING = { turns: 12, ms: 500 };
const [serverName, key] = ['srv', 'scripted'];
const { host, way, steps } = (await json(process.stdin)) as Conversation;
const model = new ScriptedModel(key);
const program = new ProgramRun();
const { url: modelUrl } = await model.listen();
program.start(await locateHost(host, {} as never), PROGRAMS[host], {
  serverName,
  way,
  modelUrl,
  key,
  home: program.home,
});

async function play() {
  let turn = await model.firstTurn;
  const tools = new Map();
  async function look(words: string[]) {
    for (const tool of await fetchTools(model, turn, [serverName, ...words])) {
      const [, name] = fullNameOf(tool).split(new RegExp(`${serverName}_+`));
      if (name) tools.set(name, tool);
    }
    return [...tools.keys()].sort();
  }
  async function call(name: string, values = {}) {
    if (!tools.has(name)) return null;
    turn = await model.call({ tool: tools.get(name), arguments: JSON.stringify(values) });
    return turn.result?.content.map(({ text }) => text).join('\n');
  }
  const outcomes = [];
  for (const step of steps) {
    if ('save' in step) await writeFile(step.save, step.text);
    else if ('look' in step) outcomes.push(await look(step.look));
    else if ('call' in step) outcomes.push(await call(step.call, step.arguments));
    else
      for (let turns = 0; turns < WAITING.turns && !(await look([step.waitFor])).includes(step.waitFor); turns++) {
        await sleep(WAITING.ms);
        // Any call brings a new turn, even one of a tool that the host does not have.
        turn = await model.call({ tool: { name: 'wait' }, arguments: '{}' });
      }
  }
  return outcomes;
}

const outcomes = await Promise.race([play(), program.ended]);
model.finish();
const ended = await program.ended;
await program.end();
if (!Array.isArray(outcomes)) throw new Error(`It ${ended}: ${program.lastOutput(String).join('\n')}`);
process.stdout.write(JSON.stringify(outcomes), () => process.exit());
