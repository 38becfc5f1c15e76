import { truncate } from '#shared/format.ts';
import { asObject, asString, type JsonObject } from '#shared/json.ts';
import { Clamped } from '../ui/Clamped.tsx';
import { Prose } from './Markdown.tsx';

/** For each hint, its words and tone when true, and its words when false. */
const HINTS = {
  readOnlyHint: ['read-only', 'ok', 'not read-only'],
  destructiveHint: ['destructive', 'error', 'not destructive'],
  idempotentHint: ['idempotent', 'soft', 'not idempotent'],
  openWorldHint: ['open world', 'warning', 'closed world'],
};

export function AnnotationBadges({ item }: { item: JsonObject }) {
  const annotations = asObject(item.annotations);
  return Object.entries(HINTS).map(
    ([hint, [whenTrue, tone, whenFalse]]) =>
      typeof annotations[hint] === 'boolean' && (
        <span
          key={hint}
          className={`badge ${annotations[hint] ? tone : 'soft'}`}
          title={`${hint}: ${annotations[hint]}`}
        >
          {annotations[hint] ? whenTrue : whenFalse}
        </span>
      ),
  );
}

export function Description({ item }: { item: JsonObject }) {
  const text = asString(item.description)?.trim();
  if (!text) return null;
  return (
    <Clamped height={57}>
      <Prose text={truncate(text, 20_000)} />
    </Clamped>
  );
}
