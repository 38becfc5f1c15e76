// A preview state is a step that has a name and says how its App is shown.

import { Fault } from '#shared/failure.ts';
import { appFieldsOf } from '#shared/saved/app-actions.ts';
import type { SavedStep } from '#shared/saved/format.ts';
import { findSavedCalls, nameOfFile, readSavedCall } from './files.ts';

export interface SavedState {
  /** The step's id. The only step of a file may go by the file's name. */
  name: string;
  file: string;
  server: string;
  index: number;
  step: SavedStep;
}

export function statesOf(files: string[], tool: string): SavedState[] {
  return files.flatMap((file) => {
    const { steps = [], server = '' } = readSavedCall(file).call ?? {};
    return steps.flatMap((step, index) => {
      const name = step.id ?? (steps.length === 1 ? nameOfFile(file) : undefined);
      return name && step.tool === tool && appFieldsOf(step).length > 0 ? { name, file, server, index, step } : [];
    });
  });
}

export function findState(folder: string, tool: string, name: string): SavedStep {
  const states = statesOf(findSavedCalls(folder), tool);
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
