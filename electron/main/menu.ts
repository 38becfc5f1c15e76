import type { MenuItemConstructorOptions as Item } from 'electron';
import { COMMAND_IDS, COMMANDS, type CommandId, type MENUS } from '#shared/commands.ts';

const SEPARATOR: Item = { type: 'separator' };

function commandItems(name: (typeof MENUS)[number], run: (id: CommandId) => void): Item[] {
  const groupOf = (id: CommandId | undefined) => id && COMMANDS[id].menu?.[1];
  const ids = COMMAND_IDS.filter((id) => COMMANDS[id].menu?.[0] === name);
  return ids.flatMap((id, index): Item[] => {
    const { title, keys } = COMMANDS[id];
    // The page handles the keys itself, so that they work the same in editors and dialogs.
    const item = { id, label: title, accelerator: keys?.[0], registerAccelerator: false, click: () => run(id) };
    return index > 0 && groupOf(ids[index - 1]) !== groupOf(id) ? [SEPARATOR, item] : [item];
  });
}

export function menuTemplate(platform: NodeJS.Platform, run: (id: CommandId) => void): Item[] {
  const isMac = platform === 'darwin';
  const roles = (...names: Item['role'][]): Item[] => [SEPARATOR, ...names.map((role) => ({ role }))];
  return [
    ...(isMac ? [{ role: 'appMenu' } as const] : []),
    { label: '&File', submenu: [...commandItems('File', run), ...(isMac ? [] : roles('quit'))] },
    { role: 'editMenu' },
    {
      label: '&View',
      submenu: [
        ...commandItems('View', run),
        ...roles('zoomIn', 'zoomOut', 'resetZoom'),
        // The role's own key needs Shift on most layouts.
        { role: 'zoomIn', accelerator: 'CmdOrCtrl+=', visible: false },
        ...roles('togglefullscreen', 'toggleDevTools'),
      ],
    },
    { label: '&Server', submenu: commandItems('Server', run) },
    { label: '&Run', submenu: commandItems('Run', run) },
    { label: '&Chat', submenu: commandItems('Chat', run) },
    isMac ? { role: 'windowMenu' } : { label: '&Help', submenu: [{ role: 'about' }] },
  ];
}
