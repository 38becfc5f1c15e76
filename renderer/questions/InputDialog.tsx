import { useId } from 'react';
import { quoted } from '#shared/format.ts';
import { Button } from '../ui/Button.tsx';
import { Select } from '../ui/inputs.tsx';
import { Dialog } from '../ui/overlays.tsx';
import { type QuestionProps, useKept } from './question.ts';

const spelledOut = ({ value, label }: { value: string; label: string }) => ({
  value,
  label: label === value ? value : `${label} (${value})`,
});

export function InputDialog({ question, answer }: QuestionProps<'input'>) {
  const { serverName, input, hasKeychain, hasEarlier } = question;
  const id = useId();
  const { options = [] } = input;
  const preset =
    options.length > 0
      ? (options.find((option) => option.value === input.default) ?? options[0])?.value
      : input.default;
  const [value, setValue] = useKept(question, 'value', preset ?? '');
  const control = {
    id,
    value,
    className: 'input mono',
    'data-autofocus': true,
    onChange: ({ target }: { target: { value: string } }) => setValue(target.value),
  };
  const footer = (
    <>
      <Button onClick={() => answer(null)}>Cancel</Button>
      {hasEarlier && <Button onClick={() => answer({ value, reuse: true })}>Use the Saved Value</Button>}
      <Button look="primary" type="submit" form={`${id}-form`}>
        Continue
      </Button>
    </>
  );
  return (
    <Dialog title={`${quoted(serverName)} needs a value`} footer={footer} onDismiss={() => answer(null)}>
      {hasEarlier && (
        <p>The definition of this server has changed, so your saved value is not passed to it unless you say so.</p>
      )}
      <form id={`${id}-form`} className="field" action={() => answer({ value })}>
        <label htmlFor={id} className="plain-text">
          {input.description} <code className="soft">{input.id}</code>
        </label>
        {options.length > 0 ? (
          <Select {...control} options={options.map(spelledOut)} onChange={setValue} />
        ) : (
          <input {...control} type={input.password ? 'password' : 'text'} />
        )}
      </form>
      <p className="soft">
        {hasKeychain
          ? "It is kept in the system's keychain, and written to no file."
          : 'No keychain is available, so it stays in memory only, until you quit.'}
      </p>
    </Dialog>
  );
}
