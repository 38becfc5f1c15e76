import { AppWindow } from 'lucide-react';
import type { ItemRef } from '#shared/items.ts';
import { useSetUp } from '../apps/preview-store.ts';
import { Button } from '../ui/Button.tsx';
import { runItem } from '../window/items.ts';

/** Opens a tool's App as a host does from its sidebar, or in a tab of a conversation. */
export function EntryPoint({ item }: { item: ItemRef }) {
  const [, setUp] = useSetUp(item);
  const open = () => {
    setUp({ mode: 'fullscreen' });
    return runItem(item, { text: '{}' });
  };
  return (
    <div className="row">
      <Button icon={AppWindow} title="Runs it with no arguments, and shows its App fullscreen" onClick={open}>
        Open as Entry Point
      </Button>
    </div>
  );
}
