import { X } from 'lucide-react';
import { useModelChoices } from '../chat/selectors.ts';
import { openPalette } from '../commands/palette-store.ts';
import { Button } from '../ui/Button.tsx';

/** The models that one server may sample. Its hints choose among them. */
export function SamplingModels({
  allowed = [],
  onChange,
}: {
  allowed?: string[];
  onChange(allowed: string[] | undefined): void;
}) {
  const choices = useModelChoices();
  const listed = allowed.flatMap((id) => choices.find((choice) => choice.id === id) ?? []);
  const add = () =>
    openPalette(
      'Pick a model that this server may sample',
      choices
        .filter(({ id }) => !allowed.includes(id))
        .map(({ id, name, endpoint }) => ({
          title: name,
          detail: endpoint.name,
          run: () => onChange([...allowed, id]),
        })),
    );
  const remove = (id: string) => onChange(listed.length > 1 ? allowed.filter((other) => other !== id) : undefined);
  if (choices.length === 0) return null;
  return (
    <div className="row wrap labelled" role="group" aria-label="May sample">
      <span className="soft">May sample</span>
      {allowed.length === 0 && <span>The chat's model</span>}
      {listed.map(({ id, name }) => (
        <Button key={id} aria-label={`Disallow ${name}`} onClick={() => remove(id)}>
          {name} <X />
        </Button>
      ))}
      <Button look="quiet" onClick={add}>
        Allow a Model…
      </Button>
    </div>
  );
}
