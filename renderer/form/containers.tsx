import { ArrowUp, Plus, X } from 'lucide-react';
import { memo, startTransition, useEffect, useState } from 'react';
import { formatCount } from '#shared/format.ts';
import { asArray, asObject, isObject, type Json, type JsonObject, own, pointerSegment } from '#shared/json.ts';
import { newValue, tagsOf, withProperty } from '#shared/schema/values.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { useStable } from '../ui/hooks.ts';
import type { ControlProps } from './control.ts';
import { Field } from './Field.tsx';

const ROWS_AT_A_TIME = 100;
const FIELDS_AT_A_TIME = 500;
const SCREENFUL = 16;

let lastRowId = 0;
const newRowId = () => ++lastRowId;

/** How many of a container's parts to draw: a screenful at once, then one after another, and past a limit on request. */
function useDrawn(count: number, atATime: number) {
  const [wanted, setWanted] = useState(atATime);
  const [reached, setReached] = useState(SCREENFUL);
  const isBehind = reached < Math.min(wanted, count);
  useEffect(() => {
    if (isBehind) startTransition(() => setReached(reached + SCREENFUL));
  }, [isBehind, reached]);
  return {
    drawn: Math.min(reached, wanted),
    more: count > wanted && (
      <Button onClick={() => setWanted(wanted + atATime)}>Show more ({formatCount(count - wanted)} left)</Button>
    ),
    /** What the user adds is drawn at once, so that it can take the focus. */
    makeRoom(added: number) {
      setWanted(wanted + added);
      setReached(reached + added);
    },
  };
}

function AddButton({ label, field, onClick }: { label: string; field: ControlProps['aria']; onClick(): void }) {
  return (
    <Button look="quiet" icon={Plus} movesFocus aria-describedby={field['aria-labelledby']} onClick={onClick}>
      {label}
    </Button>
  );
}

interface RowProps extends Pick<ControlProps, 'name' | 'pointer' | 'shape' | 'value'> {
  index: number;
  onChange(index: number, value: Json): void;
  onMoveUp?(index: number): void;
  onRemove?(index: number): void;
  /** Only an entry of a map has one. */
  entryKey?: string;
  onRename?(index: number, key: string): void;
}

// Both kinds of part are memoized, so that a keystroke in a large form redraws one field.
const Row = memo(({ index, onChange, onMoveUp, onRemove, entryKey, onRename, ...field }: RowProps) => (
  <Field
    {...field}
    canOmit={false}
    onChange={(next) => onChange(index, next === undefined ? newValue(field.shape) : next)}
    actions={
      <>
        {onMoveUp && <IconButton label="Move up" icon={ArrowUp} onClick={() => onMoveUp(index)} />}
        {onRemove && <IconButton label="Remove" icon={X} movesFocus onClick={() => onRemove(index)} />}
      </>
    }
    nameEditor={
      onRename && (
        <input
          className="input mono field-key"
          aria-label="Key"
          placeholder="key"
          value={entryKey}
          onChange={({ target }) => onRename(index, target.value)}
        />
      )
    }
  />
));

interface PropertyFieldProps extends Pick<ControlProps, 'name' | 'pointer' | 'shape' | 'value'> {
  isRequired: boolean;
  onChange(name: string, value: Json | undefined): void;
}

const PropertyField = memo(({ onChange, ...field }: PropertyFieldProps) => (
  <Field {...field} canOmit onChange={(next) => onChange(field.name, next)} />
));

const swapped = <Item,>(items: Item[], index: number) =>
  items.toSpliced(index - 1, 2, ...items.slice(index - 1, index + 1).reverse());

export function ArrayControl({ shape, value, onChange, name, pointer, aria }: ControlProps<'array'>) {
  const items = asArray(value);
  // A row keeps its id, and so what is being typed in it, when the rows around it change.
  const [ids, setIds] = useState(() => items.map(newRowId));
  const { drawn, more, makeRoom } = useDrawn(items.length, ROWS_AT_A_TIME);
  const update = (nextItems: Json[], nextIds: number[]) => {
    setIds(nextIds);
    onChange(nextItems);
  };
  const add = () => {
    const count = Math.max(1, shape.tupleLength - items.length);
    const added = Array.from({ length: count }, (_, offset) => newValue(shape.item(items.length + offset)));
    makeRoom(count);
    update([...items, ...added], [...ids, ...added.map(newRowId)]);
  };
  const change = useStable((index: number, next: Json) => onChange(items.with(index, next)));
  const moveUp = useStable((index: number) => update(swapped(items, index), swapped(ids, index)));
  const remove = useStable((index: number) => update(items.toSpliced(index, 1), ids.toSpliced(index, 1)));
  return (
    <div role="group" aria-labelledby={aria['aria-labelledby']} className="field-group">
      {items.slice(0, drawn).map((item, index) => (
        <Row
          key={ids[index]}
          index={index}
          name={`${name}[${index}]`}
          pointer={`${pointer}/${index}`}
          shape={shape.item(index)}
          value={item}
          onChange={change}
          onMoveUp={index > shape.tupleLength ? moveUp : undefined}
          onRemove={index >= shape.tupleLength ? remove : undefined}
        />
      ))}
      <div className="row">
        {more}
        {(shape.isOpen || items.length < shape.tupleLength) && (
          <AddButton label="Add item" field={aria} onClick={add} />
        )}
        {items.length === 0 && (
          <code className="soft">{value === undefined ? 'omitted' : value === null ? 'null' : '[]'}</code>
        )}
      </div>
    </div>
  );
}

/** A property that the schema does not name. Its key can be empty or taken while it is being typed. */
interface Entry {
  id: number;
  key: string;
  value: Json;
}

function Members(props: ControlProps<'object'> & { value: JsonObject }) {
  const { shape, value, onChange, name, pointer, aria, isBranch } = props;
  // The picker above has set the tag, and shows it.
  const [pickedTag] = useState(() => {
    const [tag] = isBranch ? tagsOf(shape) : [];
    return tag && typeof tag[1] === 'string' && own(value, tag[0]) === tag[1] ? tag[0] : undefined;
  });
  const [entries, setEntries] = useState<Entry[]>(() =>
    Object.keys(value)
      .filter((key) => !shape.named.has(key))
      .map((key) => ({ id: newRowId(), key, value: value[key] ?? null })),
  );
  const { drawn, more, makeRoom } = useDrawn(Math.max(shape.properties.length, entries.length), FIELDS_AT_A_TIME);
  const setProperty = useStable((key: string, next: Json | undefined) => onChange(withProperty(value, key, next)));

  /** For each entry, why it is not sent. */
  function keyProblems(all: Entry[]): (string | undefined)[] {
    const firstWithKey = new Map(all.toReversed().map((entry) => [entry.key, entry]));
    return all.map((entry) => {
      if (entry.key === '' && !Object.hasOwn(value, '')) return 'Not sent until it has a key.';
      const isTaken = shape.named.has(entry.key) || firstWithKey.get(entry.key) !== entry;
      return isTaken ? 'Not sent: this key is taken.' : undefined;
    });
  }
  function update(next: Entry[]) {
    const declared = Object.entries(value).filter(([key]) => shape.named.has(key));
    const problems = keyProblems(next);
    const sent = next.filter((_, index) => !problems[index]).map((entry) => [entry.key, entry.value]);
    setEntries(next);
    onChange(Object.fromEntries([...declared, ...sent]));
  }
  const edit = (index: number, change: Partial<Entry>) =>
    update(entries.map((entry, at) => (at === index ? { ...entry, ...change } : entry)));
  const change = useStable((index: number, next: Json) => edit(index, { value: next }));
  const rename = useStable((index: number, key: string) => edit(index, { key }));
  const remove = useStable((index: number) => update(entries.toSpliced(index, 1)));
  function add() {
    makeRoom(1);
    update([...entries, { id: newRowId(), key: '', value: newValue(shape.extra()) }]);
  }
  const problems = keyProblems(entries);

  return (
    <>
      {shape.properties
        .slice(0, drawn)
        .filter((property) => property.name !== pickedTag)
        .map((property) => (
          <PropertyField
            key={property.name}
            name={property.name}
            pointer={pointer + pointerSegment(property.name)}
            shape={property.shape()}
            isRequired={property.required}
            value={own(value, property.name)}
            onChange={setProperty}
          />
        ))}
      {entries.slice(0, drawn).map((entry, index) => (
        <div key={entry.id}>
          <Row
            index={index}
            name={entry.key || `${name} entry`}
            pointer={pointer + pointerSegment(entry.key)}
            shape={shape.extra()}
            value={entry.value}
            entryKey={entry.key}
            onChange={change}
            onRename={rename}
            onRemove={remove}
          />
          {problems[index] && <p className="warning field-note">{problems[index]}</p>}
        </div>
      ))}
      {(more || shape.isMap) && (
        <div className="row">
          {more}
          {shape.isMap && <AddButton label="Add entry" field={aria} onClick={add} />}
        </div>
      )}
    </>
  );
}

/** An object that is left out draws no fields, which is how a recursive schema expands on demand. */
export function ObjectControl(props: ControlProps<'object'>) {
  const { shape, value, onChange, pointer, aria } = props;
  const isRoot = pointer === '';
  return (
    <div role="group" aria-labelledby={aria['aria-labelledby']} className={isRoot ? 'stack' : 'field-group'}>
      {isObject(value) ? (
        <Members {...props} value={value} />
      ) : (
        <div className="row">
          <AddButton label="Fill in" field={aria} onClick={() => onChange(asObject(newValue(shape)))} />
          <code className="soft">{value === null ? 'null' : 'omitted'}</code>
        </div>
      )}
    </div>
  );
}
