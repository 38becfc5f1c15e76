import { Fault } from '#shared/failure.ts';
import { truncate } from '#shared/format.ts';
import type { ModelChoice } from '#shared/models.ts';
import type { Models } from '../host/models/models.ts';

export const KEY_VARIABLE = 'MCP_WORKBENCH_MODEL_KEY';

export interface ModelOptions {
  endpoint?: string;
  model?: string[];
}

const among = (choices: ModelChoice[]) => `There are: ${truncate(choices.map(({ name }) => name).join(', '), 500)}`;

/** A model costs money, so of several none is picked by guess. */
function onlyOne(choices: ModelChoice[]): ModelChoice[] {
  if (choices.length === 1) return choices;
  throw new Fault('configuration', 'Say which model to ask, with --model NAME.', { hint: among(choices) });
}

export async function modelsToAsk(models: Models, { endpoint, model = [] }: ModelOptions): Promise<ModelChoice[]> {
  const [names, key] = [[...new Set(model)], process.env[KEY_VARIABLE]];
  // The servers would inherit it.
  delete process.env[KEY_VARIABLE];
  if (endpoint !== undefined) {
    const there = await models.at(endpoint, names, key);
    return names.length > 0 ? there : onlyOne(there);
  }
  const { choices } = models;
  if (choices.length === 0)
    throw new Fault('configuration', 'There is no model to ask.', {
      hint: 'Pass --endpoint URL --model NAME, or add one in the window with Manage Models.',
    });
  const chosen = choices.find(({ name, endpoint }) => name === endpoint.chosen);
  if (names.length === 0) return chosen ? [chosen] : onlyOne(choices);
  return names.map((wanted) => {
    const named = choices.filter(({ name }) => name === wanted);
    const found = named.length === 1 ? named[0] : named.find(({ endpoint }) => endpoint.chosen);
    if (found) return found;
    if (named.length > 1) throw new Fault('configuration', `Several endpoints have ${wanted}. Pass --endpoint URL.`);
    throw new Fault('configuration', `None of your endpoints has the model ${wanted}.`, { hint: among(choices) });
  });
}
