import { X } from 'lucide-react';
import { act, useHost } from '../host/state.ts';
import { IconButton } from '../ui/Button.tsx';
import { FailureCard } from '../ui/Callout.tsx';

/** Failures that belong to no one view. They stay until dismissed. */
export function Notices() {
  const notices = useHost((state) => state.notices);
  return Object.entries(notices).map(([key, failure]) => (
    <div key={key} className="notice">
      <FailureCard failure={failure} />
      <IconButton label="Dismiss" icon={X} onClick={() => act('notices.dismiss', { key })} />
    </div>
  ));
}
