// Runs inside the isolation: plays one conversation in a host, which starts the server by itself.

import { writeFile } from 'node:fs/promises';
import { json } from 'node:stream/consumers';
import { locateHost } from '../../electron/host/real-hosts/installed.ts';
import { fullNameOf } from '../../electron/host/real-hosts/naming.ts';
import { ProgramRun } from '../../electron/host/real-hosts/program-run.ts';
import { PROGRAMS } from '../../electron/host/real-hosts/programs.ts';
import { fetchTools } from '../../electron/host/real-hosts/script.ts';
import { ScriptedModel } from '../../electron/host/real-hosts/scripted-model.ts';
import type { Conversation } from './host-programs.ts';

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
  const outcomes = [];
  for (const step of steps) {
    if ('save' in step) await writeFile(step.save, step.text);
    else if ('look' in step) {
      for (const tool of await fetchTools(model, turn, [serverName, ...step.look])) {
        const [, name] = fullNameOf(tool).split(new RegExp(`${serverName}_+`));
        if (name) tools.set(name, tool);
      }
      outcomes.push([...tools.keys()].sort());
    } else if (tools.has(step.call)) {
      turn = await model.call({ tool: tools.get(step.call), arguments: JSON.stringify(step.arguments ?? {}) });
      outcomes.push(turn.result?.content.map(({ text }) => text).join('\n'));
    } else outcomes.push(null);
  }
  return outcomes;
}

const outcomes = await Promise.race([play(), program.ended]);
model.finish();
const ended = await program.ended;
await program.end();
if (!Array.isArray(outcomes)) throw new Error(`It ${ended}: ${program.lastOutput(String).join('\n')}`);
process.stdout.write(JSON.stringify(outcomes), () => process.exit());
