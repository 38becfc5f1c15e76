import { quoted } from '#shared/format.ts';
import { Button } from '../ui/Button.tsx';
import { Select, TextInput } from '../ui/inputs.tsx';
import { SubmitDialog } from '../ui/overlays.tsx';
import { type QuestionProps, useKept } from './question.ts';

const spelledOut = ({ value, label }: { value: string; label: string }) => ({
  value,
  label: label === value ? value : `${label} (${value})`,
});

export function InputDialog({ question, answer }: QuestionProps<'input'>) {
  const { serverName, input, hasKeychain, hasEarlier } = question;
  const { options = [] } = input;
  const preset =
    options.length > 0
      ? (options.find((option) => option.value === input.default) ?? options[0])?.value
      : input.default;
  const [value, setValue] = useKept(question, 'value', preset ?? '');
  return (
    <SubmitDialog
      title={`${quoted(serverName)} needs a value`}
      action="Continue"
      choices={hasEarlier && <Button onClick={() => answer({ value, reuse: true })}>Use the Saved Value</Button>}
      onSubmit={() => answer({ value })}
      onDismiss={() => answer(null)}
    >
      {hasEarlier && (
        <p>The definition of this server has changed, so your saved value is not passed to it unless you say so.</p>
      )}
      {/* biome-ignore lint/a11y/noLabelWithoutControl: either choice is a control */}
      <label className="field">
        <span className="plain-text">
          {input.description} <code className="soft">{input.id}</code>
        </span>
        {options.length > 0 ? (
          <Select className="input mono" options={options.map(spelledOut)} value={value} onChange={setValue} />
        ) : (
          <TextInput type={input.password ? 'password' : 'text'} value={value} onChange={setValue} />
        )}
      </label>
      <p className="soft">
        {hasKeychain
          ? "It is kept in the system's keychain, and written to no file."
          : 'No keychain is available, so it stays in memory only, until you quit.'}
      </p>
    </SubmitDialog>
  );
}
