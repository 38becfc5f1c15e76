import { Plus, X } from 'lucide-react';
import { Button, IconButton } from './Button.tsx';
import { TextInput } from './inputs.tsx';

export interface Pair {
  name: string;
  /** Null is kept as it is until the user types over it. */
  value: string | null;
}

interface PairsEditorProps {
  label: string;
  /** What one row is called. */
  noun: string;
  example?: string;
  pairs: Pair[];
  onChange(pairs: Pair[]): void;
  /** Without it the rows are plain values. */
  hasNames?: boolean;
  isSecret?(pair: Pair): boolean;
  /** The id of a datalist, which suggests values. */
  list?: string;
}

export function PairsEditor({ label, noun, example, pairs, onChange, hasNames, isSecret, list }: PairsEditorProps) {
  return (
    <div role="group" aria-label={label} className="stack pairs" data-focus-scope>
      {pairs.map((pair, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row is known by its place
        <div key={index} className="row">
          {hasNames && (
            <TextInput
              aria-label={`${noun} ${index + 1} name`}
              placeholder="name"
              value={pair.name}
              onChange={(name) => onChange(pairs.with(index, { ...pair, name }))}
            />
          )}
          <TextInput
            className="input mono grow"
            type={isSecret?.(pair) ? 'password' : 'text'}
            aria-label={`${noun} ${index + 1}${hasNames ? ' value' : ''}`}
            placeholder={pair.value === null ? 'removed from the environment' : example}
            list={list}
            value={pair.value ?? ''}
            onChange={(value) => onChange(pairs.with(index, { ...pair, value }))}
          />
          <IconButton label="Remove" icon={X} movesFocus onClick={() => onChange(pairs.toSpliced(index, 1))} />
        </div>
      ))}
      <div>
        <Button look="quiet" icon={Plus} movesFocus onClick={() => onChange([...pairs, { name: '', value: '' }])}>
          Add {noun.toLowerCase()}
        </Button>
      </div>
    </div>
  );
}
