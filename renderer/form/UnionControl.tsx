import { useState } from 'react';
import { truncate } from '#shared/format.ts';
import { bestBranch, branchLabel, newValue, switchBranch } from '#shared/schema/values.ts';
import type { ControlProps } from './control.ts';
import { Control } from './Field.tsx';

export function UnionControl(props: ControlProps<'union'>) {
  const { shape, value, onChange, canOmit, aria } = props;
  const branches = shape.branches();
  const [index, setIndex] = useState(() => (value === undefined || value === null ? 0 : bestBranch(branches, value)));
  const pick = (next: number) => {
    const branch = branches[next];
    if (!branch) return;
    setIndex(next);
    onChange(switchBranch(branch, value) ?? (canOmit ? undefined : newValue(branch)));
  };
  const branch = branches[index];
  return (
    <>
      <select
        className="input short"
        aria-label="Variant"
        aria-describedby={aria['aria-labelledby']}
        value={index}
        onChange={({ target }) => pick(Number(target.value))}
      >
        {branches.map((option, position) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a branch has no other identity
          <option key={position} value={position}>
            {truncate(branchLabel(option), 80)}
          </option>
        ))}
      </select>
      {branch && <Control key={index} {...props} shape={branch} />}
    </>
  );
}
