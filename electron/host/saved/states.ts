// A preview state is a step that has a name and says how its App is shown.

import { updateValue } from '#shared/config/edit.ts';
import { Fault } from '#shared/failure.ts';
import { truncate } from '#shared/format.ts';
import { type Json, mapJsonStrings, stringifyJson } from '#shared/json.ts';
import { appFieldsOf } from '#shared/saved/app-actions.ts';
import type { KeptState, ShownApp } from '#shared/saved/flow.ts';
import type { SavedCall, SavedStep } from '#shared/saved/format.ts';
import type { Server } from '../servers/server.ts';
import { withApp } from './app-fields.ts';
import { SAVED_CALLS } from './files.ts';
import { shortName } from './naming.ts';
import { unusedFile } from './writing.ts';

export interface SavedState {
  /** The step's id. The only step of a file may go by the file's name. */
  name: string;
  file: string;
  index: number;
  step: SavedStep;
}

export function statesOf(files: { file: string; value?: SavedCall }[], tool: string): SavedState[] {
  return files.flatMap(({ file, value }) => {
    const steps = value?.steps ?? [];
    return steps.flatMap((step, index) => {
      const name = step.id ?? (steps.length === 1 ? SAVED_CALLS.nameOf(file) : undefined);
      const isState = step.tool === tool && appFieldsOf(step).some((field) => field !== 'app');
      return name && isState ? { name, file, index, step } : [];
    });
  });
}

export function findState(folder: string, tool: string, name: string): SavedStep {
  const files = SAVED_CALLS.find(folder).map((file) => ({ file, ...SAVED_CALLS.read(file) }));
  const states = statesOf(files, tool);
  const [state, another] = states.filter((each) => each.name === name);
  if (another)
    throw new Fault('configuration', `${state?.file} and ${another.file} both have a state named "${name}".`);
  if (state) return state.step;
  const names = states.map((each) => each.name).join(', ');
  throw new Fault('configuration', `${tool} has no saved state named "${name}".`, {
    hint: names
      ? `It has: ${names}.`
      : 'A state is a step of a saved call, with an "id" and a "result", "theme" or "size".',
  });
}

/** For the window. No file of a project gives an App the user's variables or inputs just by being looked at. */
export function keptState({ name, file, step }: SavedState, folder: string): KeptState {
  const { theme, size, locale, mode, result, streaming, arguments: sent = {} } = step;
  const filled = (text: string) =>
    text.replace(/\$\$\{|\$\{workspaceFolder\}/g, (found) => (found === '$${' ? '${' : folder));
  const textOf = (value: Json) => stringifyJson(mapJsonStrings(value, filled));
  const staged = { arguments: textOf(sent), result: result && textOf({ content: [], ...result }) };
  return { name, file, theme, size, locale, mode, staged: result || streaming ? staged : undefined };
}

interface Keeping {
  server: Server;
  folder: string;
  tool: string;
  /** Those that the tool has. */
  states: SavedState[];
}

/** In the place of the state of that name, whose actions stay. A new one joins the file of the others. Returns the file. */
export function keepState(name: string, shown: ShownApp, { server, folder, tool, states }: Keeping): string {
  if (!/^[\w-]{1,80}$/.test(name))
    throw new Fault('configuration', `"${truncate(name, 100)}" cannot be the name of a state.`, {
      hint: 'Use up to 80 of a to z, digits, _ and -.',
    });
  const { hide } = server.secrets;
  const same = states.find((state) => state.name === name);
  const isStaged = ({ step }: SavedState) => step.result || step.streaming;
  if (same && !isStaged(same))
    throw new Fault('configuration', `"${name}" is a step of ${same.file} that calls the tool.`, {
      hint: 'Choose another name.',
    });
  const home = same ?? states.find((state) => state.step.id && isStaged(state));
  const file = home?.file ?? unusedFile(folder, `${shortName(hide(tool))}-states`);
  const step = { ...withApp({ id: name, tool }, shown, { file, folder, hide }), app: same?.step.app };
  if (!SAVED_CALLS.create(file, { server: server.entry.name, steps: [step] }))
    SAVED_CALLS.edit(file, (text, { steps }) =>
      updateValue(text, ['steps'], steps as Json, (same ? steps.with(same.index, step) : [...steps, step]) as Json),
    );
  return file;
}
