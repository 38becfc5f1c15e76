import './saved.css';
import { Link2 } from 'lucide-react';
import { useState } from 'react';
import { plural, truncate } from '#shared/format.ts';
import type { FlowPlan } from '#shared/saved/flow.ts';
import { WarningNotes } from '../ui/Callout.tsx';
import { Labelled } from '../ui/inputs.tsx';
import type { Closable } from '../ui/overlays.tsx';
import { FormDialog, toggled } from './FormDialog.tsx';

/** The others are on the saved call's page. */
const OFFERS_SHOWN = 30;

interface SaveDialogProps extends Closable {
  plan: FlowPlan;
  onSave(chosen: { name?: string; declined?: string[] }): Promise<void>;
}

/** Shows what will be linked, and offers what changes by itself to be left out. */
export default function SaveDialog({ plan, onSave, onClose }: SaveDialogProps) {
  const { keys, firstNew, links, offers, warnings } = plan;
  const [name, setName] = useState(plan.name);
  const [declined, setDeclined] = useState<string[]>([]);
  const isNew = firstNew === 0;
  const shown = [...keys.entries()].filter(([index]) => index >= firstNew || offers.some(({ step }) => step === index));
  return (
    <FormDialog
      title={isNew ? `Save ${plural(keys.length, 'run')} as a flow` : `Add a step to ${plan.name}`}
      isReady={name.trim() !== ''}
      onSave={() => onSave({ name: name.trim(), declined })}
      onClose={onClose}
    >
      {isNew && (
        <Labelled label="Name">
          <input
            className="input grow"
            value={name}
            onFocus={({ target }) => target.select()}
            onChange={({ target }) => setName(target.value)}
          />
        </Labelled>
      )}
      {offers.length > 0 && <p className="soft">What is ticked changes by itself, and is not compared.</p>}
      <ol className="stack flow-steps">
        {shown.map(([index, key]) => (
          <li key={index}>
            <strong className="mono ellipsis">
              {index + 1}. {truncate(key.replace(/\$\{.*?\}/g, '…'), 200)}
            </strong>
            {links
              .filter(({ step }) => step === index)
              .map(({ field, from, example }) => (
                <div key={field + example} className="row">
                  <Link2 className="info" />
                  <span className="cell-fixed">
                    {field} comes from step {from + 1}
                  </span>
                  <code className="soft ellipsis">{example}</code>
                </div>
              ))}
            {offers
              .filter(({ step }) => step === index)
              .slice(0, OFFERS_SHOWN)
              .map(({ key, field, what, example }) => (
                <label key={key} className="row">
                  <input
                    type="checkbox"
                    checked={!declined.includes(key)}
                    onChange={() => setDeclined(toggled(declined, key))}
                  />
                  <span className="cell-fixed">{truncate(what === field ? field : `${field} (${what})`, 70)}</span>
                  <code className="soft ellipsis">{example}</code>
                </label>
              ))}
          </li>
        ))}
      </ol>
      <WarningNotes warnings={warnings} />
    </FormDialog>
  );
}
