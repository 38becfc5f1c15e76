import { useMemo } from 'react';
import type { ItemRef } from '#shared/items.ts';
import { type JsonObject, stringifyJson } from '#shared/json.ts';
import { describeUnknown, unknownArguments, withArgumentMoved } from '#shared/schema/unknown-arguments.ts';
import { draftFromText } from '../form/draft.ts';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { editDraft } from '../window/items.ts';

const MOST_SHOWN = 3;

/** What a draft still holds after its argument was renamed or removed. */
export function UnknownArguments({ item, schema, value }: { item: ItemRef; schema: JsonObject; value?: JsonObject }) {
  const found = useMemo(() => unknownArguments(schema, value), [schema, value]);
  if (found.length === 0) return null;
  return (
    <div className="item-held">
      <Callout level="warning">
        {found.slice(0, MOST_SHOWN).map((unknown) => {
          const said = describeUnknown(unknown, item.key);
          const moveTo = (meant?: string) => () =>
            editDraft(item, draftFromText(stringifyJson(withArgumentMoved(value, { ...unknown, meant }), 2)));
          return (
            <div key={said} className="row wrap">
              <p>{said}</p>
              {unknown.meant !== undefined && (
                <Button movesFocus onClick={moveTo(unknown.meant)}>
                  Move the Value
                </Button>
              )}
              <Button movesFocus onClick={moveTo()}>
                Drop It
              </Button>
            </div>
          );
        })}
      </Callout>
    </div>
  );
}
