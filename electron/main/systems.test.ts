import path from 'node:path';
import { expect, test } from 'vitest';
import { commandForKeys } from '#shared/commands.ts';
import { refuseUnsandboxedImage } from '../cli/chromium-sandbox.ts';
import { withSeparatorRestored } from '../cli/powershell.ts';
import { createProgram } from '../cli/program.ts';
import { electronArguments, forwarded, linkAmong } from '../cli/window-arguments.ts';
import { machinePolicyFile } from '../host/config/policy.ts';
import { canConfine } from '../host/launch/preview.ts';
import { applicationFolder, isInside } from '../host/paths.ts';
import { withFolderVariable, withNativePaths } from '../host/saved/folder-variable.ts';
import { layerEnvironment } from '../host/transports/executable.ts';
import { orphanSweep, refuseUnquotable, treeEnding } from '../host/transports/windows.ts';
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

test('Windows has no sandbox', () => {
  expect([canConfine('win32'), canConfine('darwin')]).toEqual([false, true]);
});

test("a server's variables replace those of another letter case only on Windows", () => {
  const [base, own] = [
    { Path: 'C:\\Windows', TEMP: 'old', Token: 'inherited' },
    { PATH: 'D:\\bin', temp: 'new', TOKEN: null },
  ];
  expect(layerEnvironment(base, own, 'win32')).toEqual({ Path: 'C:\\Windows;D:\\bin', TEMP: 'new' });
  expect(layerEnvironment(base, own, 'darwin')).toEqual({ ...base, PATH: 'D:\\bin', temp: 'new' });
  expect(layerEnvironment({ PATH: '/bin' }, { PATH: '/opt' }, 'darwin')).toEqual({ PATH: '/bin:/opt' });
});

test("Windows ends a tree with the system's own taskkill", () => {
  expect(treeEnding(42, { SystemRoot: 'D:\\Win' })).toEqual([
    'D:\\Win\\System32\\taskkill.exe',
    ['/T', '/F', '/PID', '42'],
  ]);
});

test('a batch file is given only what cmd.exe passes on as text', () => {
  const giving =
    (file, ...args) =>
    () =>
      refuseUnquotable(file, args);
  expect(giving('C:\\npx.CMD', 'a"', '&calc')).toThrow('& together with a double quote');
  expect(giving('C:\\run.bat', 'a\nb')).toThrow('a line break');
  expect(giving('C:\\npx.cmd', '--config', '{"a": 1}')).not.toThrow();
  expect(giving('C:\\npx.cmd', 'https://a.example/?b&c', '%PATH%')).not.toThrow();
  expect(giving('C:\\node.exe', 'a"&\n')).not.toThrow();
});

test('a path is inside a folder by the rules of its system', () => {
  const inside = ['c:\\A\\b', 'C:\\a\\..b', 'C:\\ab', 'D:\\a\\b'].map((file) => isInside('C:\\a', file, path.win32));
  expect(inside).toEqual([true, true, false, false]);
  expect(['/a', '/A/b', '/'].map((file) => isInside('/a', file, path.posix))).toEqual([true, false, false]);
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
    commandForKeys({ key, code: '' }, { Cmd: false, Ctrl: false, Shift: false, Alt: false, [modifier]: true }, true);
  expect([pressed('k', 'Cmd'), pressed('k', 'Ctrl'), pressed('Tab', 'Ctrl')]).toEqual([
    'showPalette',
    undefined,
    'nextTab',
  ]);
});

test('a shortcut follows the letter, and on a layout without it the place of the key', () => {
  const pressed = (key, code) =>
    commandForKeys({ key, code }, { Cmd: false, Ctrl: true, Shift: false, Alt: false }, false);
  expect([pressed('k', 'KeyV'), pressed('л', 'KeyK'), pressed('t', 'KeyK')]).toEqual([
    'showPalette',
    'showPalette',
    undefined,
  ]);
});

test("a link is found among the arguments of Windows' handler", () => {
  const link = 'MCP-Workbench:mcp/install?%7B%7D';
  expect(linkAmong(electronArguments(['C:\\Apps\\MCP Workbench.exe', '--', link], undefined))).toBe(link);
});

test('Electron gets every argument behind --, where Windows lets an address be followed', () => {
  const args = ['--url', 'https://a.example', '--timeout', '5', '--', 'node', '--'];
  expect(forwarded(args)[0]).toBe('--');
  expect(electronArguments(['electron', '--no-sandbox', '/app', ...forwarded(args)], true)).toEqual(args);
  expect(electronArguments(['app.exe', ...forwarded(args)], undefined)).toEqual(args);
});

test.each([
  'call node --arg a=node --json -- npx -y --timeout 3',
  'list tools --timeout=3 -- node server.js',
  'test mcp-calls --update -- node server.js',
  '-- node server.js',
  'tap -- node',
  'call add a=1',
  'call add --server notes node',
  'servers node',
  'project',
])('what PowerShell leaves of "%s" is read as that', (line) => {
  const typed = line.split(' ');
  const left = typed.filter((word) => word !== '--');
  expect(withSeparatorRestored(left, createProgram(), (word) => /^(node|npx)$/.test(word))).toEqual(typed);
});

test.each([
  ['C:\\my app\\My Docs\\a.txt', '${workspaceFolder}/My Docs/a.txt'],
  ['from C:\\my app\\a to C:\\my app\\b: c\\d', 'from ${workspaceFolder}/a to ${workspaceFolder}/b: c\\d'],
  ['file:///C:/my%20app/a.txt', 'file://${workspaceFolder}/a.txt'],
  ['C:\\my apps\\a', 'C:\\my apps\\a'],
])('on Windows, %s is saved as it would be elsewhere, and sent as it was', (native, saved) => {
  const folder = 'C:\\my app';
  expect(withFolderVariable(native, folder, true)).toBe(saved);
  expect(withNativePaths(saved, folder, true).replaceAll('${workspaceFolder}', folder)).toBe(native);
});

test('a snapshot that was saved with backslashes still matches on Windows', () => {
  expect(withFolderVariable('${workspaceFolder}\\a\\b', 'C:\\app', true)).toBe('${workspaceFolder}/a/b');
});

test("the sweep of a server's children passes cmd.exe unchanged", () => {
  const [shell, words] = orphanSweep(42, 1000, { SystemRoot: 'D:\\Win' });
  const [waiting, sweeping] = words.join(' ').split(' ^& ');
  expect(waiting).toBe(`/d /c ${shell} /d /c set /p _=`);
  expect(sweeping).toMatch(/^D:\\Win\\System32\\.*powershell\.exe .*'ParentProcessId=42'/);
  expect(sweeping).not.toMatch(/["%&|<>^]/);
});

test('an AppImage whose launcher has dropped the sandbox does not open', () => {
  const opening = (isUnsandboxed, env, uid) => () => refuseUnsandboxedImage(isUnsandboxed, env, uid);
  const env = { APPIMAGE: '/home/a/MCP Workbench.AppImage' };
  expect(opening(true, env, 1000)).toThrow('does not open without it');
  for (const allowed of [opening(false, env, 1000), opening(true, env, 0), opening(true, {}, 1000)])
    expect(allowed).not.toThrow();
});
