import { type ReactNode, use, useId, useState } from 'react';
import { useStore } from 'zustand';
import type { Issue } from '#shared/failure.ts';
import { squeezed, truncate } from '#shared/format.ts';
import { asString, type Json, stringifyJson } from '#shared/json.ts';
import { branchLabel, describeType } from '#shared/schema/labels.ts';
import { bestBranch, canShow, newValue, sameJson, switchBranch } from '#shared/schema/values.ts';
import { Button } from '../ui/Button.tsx';
import { Select } from '../ui/inputs.tsx';
import { ArrayControl, ObjectControl } from './containers.tsx';
import { type ControlProps, GROUPS, IssuesContext } from './control.ts';
import { describeWithin } from './issues.ts';
import { AnyControl, BooleanControl, ChoiceControl, Description, NumberControl, StringControl } from './scalars.tsx';

function UnionControl(props: ControlProps<'union'>) {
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
  const description = asString(branch?.schema.description);
  return (
    <>
      <Select
        className="input short"
        aria-label="Variant"
        aria-describedby={aria['aria-labelledby']}
        options={branches.map((option, position) => ({ value: position, label: truncate(branchLabel(option), 80) }))}
        value={index}
        onChange={pick}
      />
      {description !== shape.schema.description && <Description text={description} />}
      {branch && <Control key={index} {...props} shape={branch} isBranch />}
    </>
  );
}

const CONTROLS = {
  string: StringControl,
  number: NumberControl,
  boolean: BooleanControl,
  choice: ChoiceControl,
  any: AnyControl,
  array: ArrayControl,
  object: ObjectControl,
  union: UnionControl,
};

export function Control(props: ControlProps) {
  // Decided once, so that the control does not change under the user's fingers.
  const [fits] = useState(() => canShow(props.shape, props.value));
  const Chosen = CONTROLS[fits ? props.shape.kind : 'any'] as (props: ControlProps) => ReactNode;
  return <Chosen {...props} />;
}

const ISSUES_SHOWN = 5;

/** What is wrong with one value. If it is edited whole, the issues of its parts are its own too. */
function useIssues(name: string, pointer: string, isWhole: boolean): string {
  const isHere = (issue: Issue) => issue.pointer === pointer || (isWhole && issue.pointer.startsWith(`${pointer}/`));
  const describe = (issue: Issue) => describeWithin(name, { ...issue, pointer: issue.pointer.slice(pointer.length) });
  return useStore(use(IssuesContext), (issues) =>
    issues.filter(isHere).slice(0, ISSUES_SHOWN).map(describe).join('\n'),
  );
}

const IssueNote = ({ id, text }: { id?: string; text: string }) =>
  text && (
    <p id={id} className="warning field-note field-issue">
      {text}
    </p>
  );

/** Those of the arguments as a whole. */
export const RootIssues = () => <IssueNote text={useIssues('', '', false)} />;

interface FieldProps extends Omit<ControlProps, 'aria'> {
  isRequired?: boolean;
  /** Shown in place of the name, as the key of a map is. */
  nameEditor?: ReactNode;
  actions?: ReactNode;
}

export function Field({ isRequired, nameEditor, actions, ...control }: FieldProps) {
  const { shape, value, onChange, canOmit, name, pointer } = control;
  const id = useId();
  const isGroup = GROUPS.includes(shape.kind) && canShow(shape, value);
  const issues = useIssues(name, pointer, !isGroup);
  const note = <IssueNote id={`${id}-issue`} text={issues} />;
  const [generation, setGeneration] = useState(0);
  const [title, description] = [asString(shape.schema.title), asString(shape.schema.description)];
  const preset = shape.schema.default ?? undefined;
  const type = truncate(describeType(shape), 80);

  const setter = (label: string, next: Json | undefined, tooltip: string) => {
    const set = () => {
      onChange(next);
      setGeneration(generation + 1);
    };
    return (
      <Button
        look="quiet"
        movesFocus
        title={tooltip}
        aria-describedby={`${id}-name`}
        disabled={sameJson(value, next)}
        onClick={set}
      >
        {label}
      </Button>
    );
  };

  return (
    <div className="field" data-focus-scope>
      <div className="field-head row">
        {nameEditor}
        <label id={`${id}-name`} htmlFor={id} className="mono" hidden={nameEditor !== undefined}>
          {truncate(name, 300)}
        </label>
        <span className="soft ellipsis grow" title={type}>
          {isRequired && <span className="field-required">required </span>}
          {type}
          {title && squeezed(title) !== squeezed(name) && ` · ${truncate(title, 200)}`}
        </span>
      </div>
      <Description id={`${id}-about`} text={description} />
      {shape.unresolved && (
        <p className="soft field-note">Its schema, {shape.unresolved}, is elsewhere and is not fetched.</p>
      )}
      {isGroup && note}
      <Control
        key={generation}
        {...control}
        aria={{
          id,
          'aria-labelledby': `${id}-name`,
          'aria-describedby': `${id}-about ${id}-issue`,
          'aria-invalid': issues !== '',
        }}
      />
      {!isGroup && note}
      {/* After the control, so that Tab goes to the input first. */}
      <div className="field-actions">
        <span className="field-setters">
          {preset !== undefined && setter('Default', preset, truncate(stringifyJson(preset), 200))}
          {shape.kind === 'string' && canOmit && setter('Empty', '', 'Send an empty string')}
          {shape.kind === 'array' && canOmit && shape.tupleLength === 0 && setter('Empty', [], 'Send an empty array')}
          {shape.nullable && setter('Null', null, 'Send null')}
          {canOmit && !isRequired && setter('Omit', undefined, 'Leave this out')}
        </span>
        {actions}
      </div>
    </div>
  );
}
