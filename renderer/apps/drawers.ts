import type { ComponentType } from 'react';
import { ConsoleBadge, ConsoleDrawer } from './ConsoleDrawer.tsx';
import type { DrawerProps } from './drawer-props.ts';
import { HostDrawer } from './HostDrawer.tsx';
import { RecordBadge, RecordDrawer } from './RecordDrawer.tsx';
import { ReplayDrawer } from './ReplayDrawer.tsx';
import { StatesDrawer } from './StatesDrawer.tsx';
import { ToolsBadge, ToolsDrawer } from './ToolsDrawer.tsx';

interface Drawer {
  name: string;
  Content: ComponentType<DrawerProps>;
  /** Follows the name, whether or not the drawer is open. */
  Badge?: ComponentType<DrawerProps>;
}

/** The drawers under the stage, in order. */
export const DRAWERS: Drawer[] = [
  { name: 'Console', Content: ConsoleDrawer, Badge: ConsoleBadge },
  { name: 'Replay', Content: ReplayDrawer },
  { name: 'States', Content: StatesDrawer },
  { name: 'Record', Content: RecordDrawer, Badge: RecordBadge },
  { name: "App's tools", Content: ToolsDrawer, Badge: ToolsBadge },
  { name: 'Host', Content: HostDrawer },
];

/** Further buttons of the toolbar. Room is short, so each is an icon. */
export const BUTTONS: { name: string; Content: ComponentType<DrawerProps> }[] = [];
