import { useRef } from 'react';
import { Menu, MenuItem, Popover, Separator } from 'react-aria-components';

export interface PopupMenuProps {
  label: string;
  x: number;
  y: number;
  /** A line is drawn where the group changes. */
  items: { title: string; group?: number; run(): void }[];
  onClose(): void;
}

export default function PopupMenu({ label, x, y, items, onClose }: PopupMenuProps) {
  const anchor = useRef<HTMLDivElement>(null);
  return (
    <>
      <div ref={anchor} style={{ position: 'fixed', left: x, top: y }} />
      <Popover isOpen triggerRef={anchor} placement="bottom start" offset={2} aria-label={label} onOpenChange={onClose}>
        <Menu className="menu" aria-label={label} autoFocus="first" onClose={onClose}>
          {items.flatMap(({ title, group, run }, index) => [
            ...(index > 0 && items[index - 1]?.group !== group ? [<Separator key={`before ${title}`} />] : []),
            <MenuItem key={title} onAction={run}>
              {title}
            </MenuItem>,
          ])}
        </Menu>
      </Popover>
    </>
  );
}
