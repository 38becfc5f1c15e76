import { ArrowUp, Plus, X } from 'lucide-react';
import { useState } from 'react';
import { formatCount } from '#shared/format.ts';
import { asArray, type Json } from '#shared/json.ts';
import { newValue } from '#shared/schema/values.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import type { ControlProps } from './control.ts';
import { Field } from './Field.tsx';

const ROWS_AT_A_TIME = 100;

let lastRowId = 0;
export const newRowId = () => ++lastRowId;

const swapped = <Item,>(items: Item[], index: number) =>
  items.toSpliced(index - 1, 2, ...items.slice(index - 1, index + 1).reverse());

export function ArrayControl({ shape, value, onChange, name, pointer, aria }: ControlProps<'array'>) {
  const items = asArray(value);
  // A row keeps its id, and so what is being typed in it, when the rows around it change.
  const [ids, setIds] = useState(() => items.map(newRowId));
  const [shown, setShown] = useState(ROWS_AT_A_TIME);
  const update = (nextItems: Json[], nextIds: number[]) => {
    setIds(nextIds);
    onChange(nextItems);
  };
  const add = () => {
    const count = Math.max(1, shape.tupleLength - items.length);
    const added = Array.from({ length: count }, (_, offset) => newValue(shape.item(items.length + offset)));
    setShown(shown + count);
    update([...items, ...added], [...ids, ...added.map(newRowId)]);
  };
  const rowActions = (index: number) =>
    index >= shape.tupleLength && (
      <>
        {index > shape.tupleLength && (
          <IconButton
            label="Move up"
            icon={ArrowUp}
            onClick={() => update(swapped(items, index), swapped(ids, index))}
          />
        )}
        <IconButton
          label="Remove"
          icon={X}
          movesFocus
          onClick={() => update(items.toSpliced(index, 1), ids.toSpliced(index, 1))}
        />
      </>
    );
  return (
    <div role="group" aria-labelledby={aria['aria-labelledby']} className="field-group">
      {items.slice(0, shown).map((item, index) => (
        <Field
          key={ids[index]}
          name={`${name}[${index}]`}
          pointer={`${pointer}/${index}`}
          shape={shape.item(index)}
          value={item}
          canOmit={false}
          onChange={(next) => onChange(items.with(index, next === undefined ? newValue(shape.item(index)) : next))}
          actions={rowActions(index)}
        />
      ))}
      <div className="row">
        {items.length > shown && (
          <Button onClick={() => setShown(shown + ROWS_AT_A_TIME)}>Show more of {formatCount(items.length)}</Button>
        )}
        {(shape.isOpen || items.length < shape.tupleLength) && (
          <Button look="quiet" icon={Plus} movesFocus aria-describedby={aria['aria-labelledby']} onClick={add}>
            Add item
          </Button>
        )}
        {items.length === 0 && (
          <code className="soft">{value === undefined ? 'omitted' : value === null ? 'null' : '[]'}</code>
        )}
      </div>
    </div>
  );
}
