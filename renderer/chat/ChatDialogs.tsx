import { itemId } from '#shared/items.ts';
import { ArgumentsDialog } from './ArgumentsDialog.tsx';
import { useChat } from './store.ts';
import { ToolPicker } from './ToolPicker.tsx';

export function ChatDialogs() {
  const asking = useChat((chat) => chat.asking);
  const isPickingTools = useChat((chat) => chat.isPickingTools);
  return asking ? <ArgumentsDialog key={itemId(asking.item)} {...asking} /> : isPickingTools && <ToolPicker />;
}
