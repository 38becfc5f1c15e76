import { create } from 'zustand';
import { lazyComponent } from './lazy.tsx';
import type { PopupMenuProps } from './PopupMenu.tsx';

const PopupMenu = lazyComponent(() => import('./PopupMenu.tsx'));
const useMenu = create<Omit<PopupMenuProps, 'onClose'> | null>(() => null);

/** Opens a menu under an element, or at the pointer. */
export function showMenu(
  label: string,
  items: PopupMenuProps['items'],
  at: Element | { clientX: number; clientY: number },
) {
  const { left: x, bottom: y } =
    at instanceof Element ? at.getBoundingClientRect() : { left: at.clientX, bottom: at.clientY };
  useMenu.setState({ label, items, x, y }, true);
}

export function MenuHost() {
  const menu = useMenu();
  return menu && <PopupMenu {...menu} onClose={() => useMenu.setState(null, true)} />;
}
