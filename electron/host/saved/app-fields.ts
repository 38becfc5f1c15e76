// What the window showed and recorded of an App, as the fields of a step.

import fs from 'node:fs';
import path from 'node:path';
import { steadyText } from '#shared/apps/recording.ts';
import { unusedName } from '#shared/config/naming.ts';
import { MASK } from '#shared/config/secrets.ts';
import { Fault } from '#shared/failure.ts';
import { formatMebibytes } from '#shared/format.ts';
import { asObject, parseJson, stringifyJson } from '#shared/json.ts';
import type { AppAction } from '#shared/saved/app-actions.ts';
import type { ShownApp } from '#shared/saved/flow.ts';
import type { SavedStep } from '#shared/saved/format.ts';
import type { Secrets } from '../secrets/secrets.ts';
import { SAVED_CALLS } from './files.ts';
import { LARGEST_SNAPSHOT, withVariables } from './writing.ts';

interface Place {
  file: string;
  folder: string;
  hide: Secrets['hide'];
  /** The names of the pictures that are spoken for, to which this adds. */
  pictures?: Set<string>;
}

function written(action: AppAction, { file, folder, hide, pictures = new Set() }: Place): AppAction[] {
  if (action.picture) {
    const isTaken = (name: string) => pictures.has(name) || fs.existsSync(path.join(path.dirname(file), `${name}.png`));
    const stem = SAVED_CALLS.nameOf(file).replace(/^\W+|[^\p{L}\p{N}_ .-]/gu, '');
    const picture = unusedName(stem || 'app', isTaken, '-');
    pictures.add(picture);
    return [{ picture }];
  }
  const { with: typed, arguments: sent, ...hidden } = hide(action);
  // A text to wait for needs no secret, and an argument is matched only if it is given.
  for (const verb of ['see', 'said'] as const) {
    if (hidden[verb]?.includes(MASK)) hidden[verb] = steadyText(hidden[verb]);
    if (hidden[verb] === '') return [];
  }
  const plain = Object.entries(sent ?? {}).filter(([, value]) => !stringifyJson(value).includes(MASK));
  // Under the field's name, which tells whether it is a credential, and names its input.
  const [value] = Object.values(withVariables(hide({ [hidden.fill ?? '']: action.with }), folder));
  const rest = withVariables(
    { ...hidden, arguments: plain.length > 0 ? Object.fromEntries(plain) : undefined },
    folder,
  );
  return [{ ...rest, ...(typed !== undefined && { with: value }) }];
}

/** With a result of its own, or streaming, the step calls nothing, and so has nothing to expect. */
export function withApp(step: SavedStep, { app, staged, ...look }: ShownApp, place: Place): SavedStep {
  const fields = { ...look, app: app?.flatMap((action) => written(action, place)) };
  if (!staged) return { ...step, ...fields };
  if (staged.arguments.length + (staged.result?.length ?? 0) > LARGEST_SNAPSHOT)
    throw new Fault(
      'configuration',
      `A saved result may be ${formatMebibytes(LARGEST_SNAPSHOT)}. Shorten it in Replay.`,
    );
  const given = (text: string) => withVariables(place.hide(asObject(parseJson(text))), place.folder);
  const { id, tool } = step;
  const answer = staged.result === undefined ? { streaming: true } : { result: given(staged.result) };
  return { id, tool, arguments: given(staged.arguments), ...answer, ...fields };
}
