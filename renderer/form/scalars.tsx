import { type ClipboardEvent, type ComponentProps, use, useMemo, useState } from 'react';
import { formatCount, plural, truncate } from '#shared/format.ts';
import { asString, JSON_NUMBER, type Json, own, parseNumber, stringifyJson, tryParseJson } from '#shared/json.ts';
import { FORMAT_EXAMPLES } from '#shared/schema/formats.ts';
import { sameJson } from '#shared/schema/values.ts';
import { Button } from '../ui/Button.tsx';
import { SearchBox, TextInput } from '../ui/inputs.tsx';
import type { ControlProps } from './control.ts';
import { CommandOutput, CompletionContext, Suggestions } from './Suggestions.tsx';

export const Description = ({ id, text }: { id?: string; text: string | undefined }) =>
  text && (
    <p id={id} className="soft field-note">
      {truncate(text, 2000)}
    </p>
  );

/** Says what an input with nothing in it stands for. */
function placeholderOf({ value, shape }: ControlProps): string {
  if (value === null) return 'null';
  if (value === '') return 'empty string';
  const example = own(FORMAT_EXAMPLES, asString(shape.schema.format) ?? '');
  return example ? `omitted; e.g. ${example}` : 'omitted';
}

/** A text area lays out all of its text at each change, which is felt past this length. */
const LONGEST_EDITED = 30_000;
const BEGINNING_SHOWN = 300;

interface TextAreaProps extends Omit<ComponentProps<'textarea'>, 'onChange'> {
  value: string;
  onChange(text: string): void;
}

/** Of a long text it shows the beginning only, unless the user wants to edit it here. */
function TextArea({ value, onChange, ...props }: TextAreaProps) {
  const [isWholeWanted, setWholeWanted] = useState(false);
  const isCut = value.length > LONGEST_EDITED && !isWholeWanted;
  function paste(event: ClipboardEvent<HTMLTextAreaElement>) {
    const { selectionStart, selectionEnd } = event.currentTarget;
    const pasted = event.clipboardData.getData('text');
    if (isCut || pasted.length <= LONGEST_EDITED) return;
    event.preventDefault();
    setWholeWanted(false);
    // As the text area would have written its line breaks.
    onChange(value.slice(0, selectionStart) + pasted.replace(/\r\n?/g, '\n') + value.slice(selectionEnd));
  }
  return (
    <>
      <textarea
        {...props}
        rows={1}
        className="input mono"
        readOnly={isCut}
        value={isCut ? truncate(value, BEGINNING_SHOWN) : value}
        onChange={({ target }) => onChange(target.value)}
        onPaste={paste}
      />
      {isCut && (
        <div className="row wrap field-tools">
          <span className="soft">The beginning of {plural(value.length, 'character')}.</span>
          <Button movesFocus onClick={() => setWholeWanted(true)}>
            Edit All
          </Button>
          <Button movesFocus onClick={() => onChange('')}>
            Erase
          </Button>
        </div>
      )}
    </>
  );
}

export function StringControl(props: ControlProps) {
  const { shape, value, onChange, canOmit, aria, name, pointer } = props;
  const isOfPrompt = use(CompletionContext)?.item.kind === 'prompts';
  const shared = {
    ...aria,
    placeholder: placeholderOf(props),
    value: asString(value) ?? '',
    onChange: (text: string) => onChange(text === '' && canOmit ? undefined : text),
  };
  if (shape.schema.format === 'password') return <TextInput type="password" {...shared} />;
  return (
    <>
      <TextArea {...shared} />
      {pointer.lastIndexOf('/') === 0 && <Suggestions name={name} value={shared.value} onPick={onChange} />}
      {isOfPrompt && <CommandOutput name={name} onOutput={onChange} />}
    </>
  );
}

/** Takes the ways in which people write a number that JSON does not: +1, .5, 5. and 007. */
export function readNumber(text: string): Json {
  const digits = text
    .trim()
    .replace(/^\+/, '')
    .replace(/^(-?)\.(?=\d)/, '$10.')
    .replace(/(?<=\d)\.$/, '')
    .replace(/^(-?)0+(?=\d)/, '$1');
  return JSON_NUMBER.test(digits) ? parseNumber(digits) : text;
}

/** An input whose text is kept apart from its value, so that "-" and "3." can be typed on the way to -3.05. */
function useDraftText(
  { value, onChange, canOmit }: ControlProps,
  write: (value: Json) => string,
  read: (text: string) => Json,
) {
  const [text, setText] = useState(() => (value === undefined || value === null ? '' : write(value)));
  return {
    value: text,
    onChange(typed: string) {
      setText(typed);
      onChange(typed === '' && canOmit ? undefined : read(typed));
    },
  };
}

export function NumberControl(props: ControlProps) {
  // A string of digits is quoted, or it would pass for the number.
  const draft = useDraftText(
    props,
    (value) => (typeof value === 'string' && readNumber(value) === value ? value : stringifyJson(value)),
    readNumber,
  );
  return (
    <TextInput
      {...props.aria}
      {...draft}
      className="input mono short"
      inputMode="decimal"
      placeholder={placeholderOf(props)}
    />
  );
}

export function AnyControl(props: ControlProps) {
  const read = (text: string) => {
    const parsed = tryParseJson(text);
    return parsed === undefined ? text : parsed;
  };
  const draft = useDraftText(props, (value) => (value === '' ? '' : stringifyJson(value, 2)), read);
  return (
    <>
      <TextArea {...props.aria} {...draft} placeholder={`${placeholderOf(props)}; takes any JSON`} />
      {draft.value !== '' && draft.value === props.value && (
        <p className="soft field-note">This is not JSON, so it is sent as a string.</p>
      )}
    </>
  );
}

export function BooleanControl({ value, onChange, aria }: ControlProps) {
  const isUnset = typeof value !== 'boolean';
  return (
    <div className="row">
      <input
        {...aria}
        type="checkbox"
        checked={value === true}
        ref={(box) => void (box && Object.assign(box, { indeterminate: isUnset }))}
        onChange={({ target }) => onChange(target.checked)}
      />
      <code className={isUnset ? 'soft' : undefined}>{value === undefined ? 'omitted' : String(value)}</code>
    </div>
  );
}

const OPTIONS_LISTED = 300;

function spell({ options, titles }: ControlProps<'choice'>['shape']) {
  const bare = options.map((option) => asString(option) ?? stringifyJson(option));
  // 1 and "1" must not look alike, nor "" like nothing chosen.
  const isAmbiguous = new Set(['', ...bare]).size <= bare.length;
  const keys = isAmbiguous ? options.map((option) => stringifyJson(option)) : bare;
  return keys.map((key, index) => ({ key, label: titles[index] ? `${titles[index]} (${key})` : key }));
}

export function ChoiceControl({ shape, value, onChange, canOmit, aria }: ControlProps<'choice'>) {
  const { options, descriptions } = shape;
  const all = useMemo(() => spell(shape), [shape]);
  const [query, setQuery] = useState('');
  const position = options.findIndex((option) => sameJson(option, value));
  const chosen = all[position];
  const matching = all.filter(({ label }) => label.toLowerCase().includes(query.toLowerCase()));
  const first = matching.slice(0, OPTIONS_LISTED);
  const listed = chosen && !first.includes(chosen) ? [chosen, ...first] : first;
  return (
    <>
      <select
        {...aria}
        className={`input mono short ${chosen === undefined ? 'soft' : ''}`}
        value={chosen?.key ?? ''}
        onChange={({ target }) => onChange(options[all.findIndex(({ key }) => key === target.value)])}
      >
        {(canOmit || chosen === undefined) && <option value="">{value === null ? 'null' : 'omitted'}</option>}
        {listed.map(({ key, label }) => (
          <option key={key} value={key}>
            {label}
          </option>
        ))}
      </select>
      {all.length > OPTIONS_LISTED && (
        <div className="row wrap field-tools">
          <SearchBox
            label="Find a value"
            aria-describedby={aria['aria-labelledby']}
            value={query}
            onChange={setQuery}
          />
          <span className="soft">
            {formatCount(first.length)} of {formatCount(all.length)} are listed.
          </span>
        </div>
      )}
      <Description text={descriptions[position]} />
    </>
  );
}
