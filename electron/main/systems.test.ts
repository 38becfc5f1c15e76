import { expect, test } from 'vitest';
import { commandForKeys } from '#shared/commands.ts';
import { electronArguments, linkAmong } from '../cli/window-arguments.ts';
import { machinePolicyFile } from '../host/launch/policy.ts';
import { canConfine } from '../host/launch/sandbox.ts';
import { applicationFolder } from '../host/paths.ts';
import { pathKey } from '../host/transports/executable.ts';
import { menuTemplate } from './menu.ts';

test('each system has its own folders', () => {
  expect(applicationFolder({ XDG_CONFIG_HOME: '/x' }, 'darwin', '/Users/a')).toBe(
    '/Users/a/Library/Application Support',
  );
  expect(applicationFolder({}, 'win32', 'C:\\Users\\a')).toBe('C:\\Users\\a\\AppData\\Roaming');
  expect(applicationFolder({ APPDATA: 'D:\\Roaming' }, 'win32', 'C:\\Users\\a')).toBe('D:\\Roaming');
  expect(machinePolicyFile('darwin', {})).toBe('/Library/Application Support/mcp-workbench/policy.json');
  expect(machinePolicyFile('win32', { ProgramData: 'D:\\Data' })).toBe('D:\\Data\\mcp-workbench\\policy.json');
});

test('Windows spells PATH its own way, and has no sandbox', () => {
  expect(pathKey({ Path: 'C:\\Windows' })).toBe('Path');
  expect([canConfine('win32'), canConfine('darwin')]).toEqual([false, true]);
});

test('Quit is in the application menu on macOS, and under File elsewhere', () => {
  const places = (platform) => {
    const menus = menuTemplate(platform, () => {});
    return [menus[0].role, menus.find(({ label }) => label === '&File').submenu.at(-1).role];
  };
  expect(places('darwin')).toEqual(['appMenu', undefined]);
  expect(places('win32')).toEqual([undefined, 'quit']);
});

test('macOS takes Cmd for Ctrl, except to change tabs', () => {
  const pressed = (key, modifier) =>
    commandForKeys(key, { Cmd: false, Ctrl: false, Shift: false, Alt: false, [modifier]: true }, true);
  expect([pressed('k', 'Cmd'), pressed('k', 'Ctrl'), pressed('Tab', 'Ctrl')]).toEqual([
    'showPalette',
    undefined,
    'nextTab',
  ]);
});

test("a link is found among the arguments of Windows' handler", () => {
  const link = 'MCP-Workbench:mcp/install?%7B%7D';
  expect(linkAmong(electronArguments(['C:\\Apps\\MCP Workbench.exe', '--', link], undefined))).toBe(link);
});
