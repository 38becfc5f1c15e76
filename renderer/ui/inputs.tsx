import { Search } from 'lucide-react';
import type { ComponentProps, SyntheticEvent } from 'react';

interface TextInputProps extends Omit<ComponentProps<'input'>, 'onChange'> {
  onChange(text: string): void;
}

export function TextInput({ onChange, ...props }: TextInputProps) {
  return <input className="input mono" onChange={({ target }) => onChange(target.value)} {...props} />;
}

export function SearchBox({ label, className = '', ...props }: TextInputProps & { label: string }) {
  return (
    <div className={`search ${className}`}>
      <Search />
      <TextInput type="search" className="input" aria-label={label} placeholder={label} {...props} />
    </div>
  );
}

interface SelectProps<Value> extends Omit<ComponentProps<'select'>, 'value' | 'onChange'> {
  /** A bare value is its own label. */
  options: readonly (Value | { value: Value; label: string; disabled?: boolean })[];
  value: Value;
  onChange(value: NoInfer<Value>): void;
}

export function Select<Value extends string | number>({ options, onChange, ...props }: SelectProps<Value>) {
  const all = options.map((option) => (typeof option === 'object' ? option : { value: option, label: String(option) }));
  const choose = (index: number) => all[index] && onChange(all[index].value);
  return (
    <select className="input" onChange={({ target }) => choose(target.selectedIndex)} {...props}>
      {all.map(({ label, ...option }) => (
        <option key={option.value} {...option}>
          {label}
        </option>
      ))}
    </select>
  );
}

interface CheckboxProps extends Omit<ComponentProps<'input'>, 'onChange'> {
  label: string;
  onChange(isChecked: boolean): void;
}

export function Checkbox({ label, onChange, className = '', title, ...props }: CheckboxProps) {
  return (
    <label className={`row ${className}`} title={title}>
      <input type="checkbox" onChange={({ target }) => onChange(target.checked)} {...props} />
      {label}
    </label>
  );
}

/** A control, on one line with its name. */
export function Labelled({ label, className = 'row', children }: ComponentProps<'label'> & { label: string }) {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is among the children
    <label className={className}>
      <span className="soft">{label}</span>
      {children}
    </label>
  );
}

/** Submitting it calls a function, and resets none of its fields. */
export function Form({ onSubmit, ...props }: Omit<ComponentProps<'form'>, 'onSubmit'> & { onSubmit(): unknown }) {
  const submit = (event: SyntheticEvent) => {
    event.preventDefault();
    onSubmit();
  };
  return <form {...props} onSubmit={submit} />;
}
