import { asArray, asObject, type JsonObject } from '../json.ts';
import { appUriOf } from './app.ts';
import { opensByItself } from './openai.ts';

/** What is wrong with what a tool says of its App. */
export function toolMistakes(tool: JsonObject): [message: string, pointer: string][] {
  const meta = asObject(tool._meta);
  const ui = asObject(meta.ui);
  const { visibility = [] } = ui;
  const isNamed = ['ui/resourceUri', 'openai/outputTemplate'].some((key) => key in meta) || 'resourceUri' in ui;
  const isUriKey = (key: string) => /^(\w+\/)?(resource_?ur[il]|output_?template)$/i.test(key);
  const at = (key: string) => `/_meta/${key.replaceAll('/', '~1')}`;
  const candidates: [isMistaken: boolean, message: string, pointer: string][] = [
    ...['csp', 'permissions'].map((key): (typeof candidates)[0] => [
      key in ui,
      `"${key}" has no effect on a tool.`,
      `/_meta/ui/${key}`,
    ]),
    [isNamed && 'csp' in meta, '"csp" has no effect on a tool.', at('csp')],
    [
      !Array.isArray(visibility) || visibility.some((who) => who !== 'model' && who !== 'app'),
      'The visibility must be an array of "model" and "app".',
      '/_meta/ui/visibility',
    ],
    [
      ![undefined, 'public', 'private'].some((value) => value === meta['openai/visibility']),
      '"openai/visibility" must be "public" or "private".',
      at('openai/visibility'),
    ],
    [
      isNamed && appUriOf(tool) === undefined,
      "The URI of the tool's App must be a string, so it has no App.",
      '/_meta',
    ],
    [
      !isNamed && [meta, ui, asObject(tool.annotations)].flatMap(Object.keys).some(isUriKey),
      'The tool has no App, since it names one under a key that hosts do not read. Use _meta.ui.resourceUri.',
      '/_meta',
    ],
    [
      opensByItself(tool) && asArray(asObject(tool.inputSchema).required).length > 0,
      'An entry point calls the tool with {}, and it has required arguments.',
      '/inputSchema/required',
    ],
  ];
  return candidates.flatMap(([isMistaken, message, pointer]) => (isMistaken ? [[message, pointer]] : []));
}
