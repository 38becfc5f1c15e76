import { useRef } from 'react';
import { Menu, MenuItem, Popover } from 'react-aria-components';

export interface PopupMenuProps {
  label: string;
  x: number;
  y: number;
  items: { title: string; run(): void }[];
  onClose(): void;
}

export default function PopupMenu({ label, x, y, items, onClose }: PopupMenuProps) {
  const anchor = useRef<HTMLDivElement>(null);
  return (
    <>
      <div ref={anchor} style={{ position: 'fixed', left: x, top: y }} />
      <Popover isOpen triggerRef={anchor} placement="bottom start" offset={2} aria-label={label} onOpenChange={onClose}>
        <Menu className="menu" aria-label={label} autoFocus="first" onClose={onClose}>
          {items.map(({ title, run }) => (
            <MenuItem key={title} onAction={run}>
              {title}
            </MenuItem>
          ))}
        </Menu>
      </Popover>
    </>
  );
}
