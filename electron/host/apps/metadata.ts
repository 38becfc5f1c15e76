// What an App's resource declares, in the standard's keys or in ChatGPT's, and what is wrong with that.

import { type AppCsp, CSP_FIELDS, readCsp } from '#shared/apps/csp.ts';
import { truncate } from '#shared/format.ts';
import { asArray, asObject, isObject, type JsonObject } from '#shared/json.ts';
import { didYouMean, nearestName } from '#shared/nearest-name.ts';

const UI_KEYS = ['csp', 'permissions', 'domain', 'prefersBorder', 'availableDisplayModes', 'preferredDisplayMode'];
const MOST_NAMED = 10;

const snakeCase = (name: string) => name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);
const WIDGET_FIELDS = [...CSP_FIELDS.slice(0, 3).map(snakeCase), 'redirect_domains'];

const strangers = (given: JsonObject, known: readonly string[], place: string) =>
  Object.keys(given)
    .filter((key) => !known.includes(key))
    .slice(0, MOST_NAMED)
    .map((key) => {
      const meant = known.find((name) => snakeCase(name) === snakeCase(key)) ?? nearestName(key, known);
      const advice = didYouMean(meant) || ` It takes ${known.join(', ')}.`;
      return `${truncate(JSON.stringify(key), 100)} in ${place} is ignored.${advice}`;
    });

/** Keys that no host reads where they stand. A copy of what also stands in the right place does no harm. */
function mistakesIn(contents: JsonObject, meta: JsonObject): string[] {
  const [ui, widgetCsp] = [asObject(meta.ui), meta['openai/widgetCSP']];
  const misplaced = (holder: JsonObject, place: string, keys: readonly string[], home: string, there: JsonObject) =>
    keys
      .filter((key) => key in holder && !(key in there))
      .map((key) => `"${key}" ${place} is ignored. It belongs in ${home}.`);
  const csp = asObject(ui.csp);
  return [
    ...misplaced(meta, 'directly in _meta', UI_KEYS, '_meta.ui', ui),
    ...misplaced(contents, 'beside _meta', ['csp', 'permissions'], '_meta.ui', ui),
    ...misplaced(contents, 'beside _meta', ['ui'], '_meta', meta),
    ...misplaced(meta, 'directly in _meta', CSP_FIELDS, '_meta.ui.csp', csp),
    ...misplaced(ui, 'directly in _meta.ui', CSP_FIELDS, '_meta.ui.csp', csp),
    ...('ui/csp' in meta && !ui.csp ? ['"ui/csp" in _meta is ignored. It belongs in _meta.ui, as "csp".'] : []),
    ...(ui.csp == null || isObject(ui.csp) ? [] : ['_meta.ui.csp is ignored: it must be an object of lists.']),
    ...strangers(csp, CSP_FIELDS, '_meta.ui.csp'),
    ...strangers(asObject(widgetCsp), WIDGET_FIELDS, '_meta["openai/widgetCSP"]'),
  ];
}

function widgetCspOf(meta: JsonObject) {
  const declared = asObject(meta['openai/widgetCSP']);
  const { csp, problems } = readCsp(Object.fromEntries(CSP_FIELDS.map((field) => [field, declared[snakeCase(field)]])));
  const renamed = (_: string, field: string) => `_meta["openai/widgetCSP"].${snakeCase(field)}`;
  return { csp, problems: problems.map((problem) => problem.replace(/_meta\.ui\.csp\.(\w+)/, renamed)) };
}

function standardKeysOf(meta: JsonObject): JsonObject {
  const { availableDisplayModes, preferredDisplayMode } = asObject(meta['openai/ui']);
  return {
    domain: meta['openai/widgetDomain'],
    prefersBorder: meta['openai/widgetPrefersBorder'],
    availableDisplayModes,
    preferredDisplayMode:
      preferredDisplayMode ?? (asArray(availableDisplayModes).includes('fullscreen') ? 'fullscreen' : undefined),
  };
}

/** Returns it all as the standard's `_meta.ui`, whose own keys win. The origins of both dialects count. */
export function readMetadata(contents: JsonObject, meta: JsonObject, readsOpenAi: boolean) {
  const ui = asObject(meta.ui);
  const [standard, widget] = [readCsp(ui.csp), widgetCspOf(readsOpenAi ? meta : {})];
  const csp = Object.fromEntries(
    CSP_FIELDS.map((field) => [field, [...new Set([...standard.csp[field], ...widget.csp[field]])]]),
  ) as AppCsp;
  const mistakes = [...mistakesIn(contents, meta), ...standard.problems, ...widget.problems];
  return { ui: { ...(readsOpenAi && standardKeysOf(meta)), ...ui } as JsonObject, csp, mistakes };
}
