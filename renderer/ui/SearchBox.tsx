import { Search } from 'lucide-react';
import type { ComponentProps } from 'react';

interface SearchBoxProps extends Omit<ComponentProps<'input'>, 'onChange'> {
  label: string;
  onChange(text: string): void;
}

export function SearchBox({ label, onChange, className = '', ...props }: SearchBoxProps) {
  return (
    <div className={`search ${className}`}>
      <Search />
      <input
        type="search"
        className="input"
        aria-label={label}
        placeholder={label}
        onChange={(event) => onChange(event.target.value)}
        {...props}
      />
    </div>
  );
}
