// A server is edited in the middle of one conversation, in each host's own program.

import { HOST_LABELS, RUNNABLE_HOSTS } from '#shared/hosts.ts';
import { TOOLS } from '../../electron/cli/agents/tools.ts';
import { fixture, processesWith } from '../support/processes.ts';
import { CLI, expect, test } from '../support/test.ts';
import { converse, HOST_PACKAGES, installHostPrograms } from './host-programs.ts';
import { against, noting } from './setup.ts';

/** As docs/tap.md says. */
const TAKES_NEW_TOOLS = { 'claude-code': true, codex: false, 'gemini-cli': true, opencode: true };
const BROKEN = 'throw new Error("a planted bug");';
const edition = (number: number, added = '') => `export const edition = ${number}, added = "${added}";`;
const saying = (text: string) => expect.stringContaining(text);

for (const host of RUNNABLE_HOSTS)
  test.describe(HOST_LABELS[host], () => {
    let programs: string;
    test.beforeEach(async () => {
      programs = await installHostPrograms();
      against(`${HOST_LABELS[host]} ${HOST_PACKAGES[host].version}`);
    });

    /** A step that is text is saved as the server's source. */
    async function through(command: string, sandbox, first: string, steps, era = 'either') {
      const file = sandbox.write('project/code.mjs', first);
      const args = [
        CLI,
        command,
        '--watch',
        `${sandbox.project}/*.mjs`,
        '--',
        'node',
        fixture('edited-server.mjs'),
        file,
        era,
      ];
      const outcomes = await converse(programs, {
        host,
        way: { command: 'node', args, env: { MCP_WORKBENCH_HOME: sandbox.data } },
        steps: steps.map((step) => (typeof step === 'string' ? { save: file, text: step } : step)),
      });
      await expect.poll(() => processesWith(file)).toEqual([]);
      return outcomes;
    }

    const [look, call] = [{ look: ['edition'] }, { call: 'edition' }];
    const ifTaken = (text: string) => (TAKES_NEW_TOOLS[host] ? saying(text) : null);

    // The others ask only for earlier revisions.
    for (const era of host === 'claude-code' || host === 'codex' ? ['2026-07-28', 'legacy'] : ['legacy'])
      test(`stays connected through tap --watch, ${era}`, async ({ sandbox }) => {
        const editing = [look, call, edition(2), call, BROKEN, call, edition(3, 'fresh'), call, call];
        const steps = [...editing, { waitFor: 'fresh' }, { call: 'fresh' }];
        expect(await through('tap', sandbox, edition(1), steps, era)).toEqual([
          ['edition', 'fork', 'touch'],
          saying('edition 1, call 1'),
          saying('edition 2, call 1'),
          saying('a planted bug'),
          saying('edition 3, call 1'),
          saying('edition 3, call 2'),
          ifTaken('fresh is here'),
        ]);
        noting(TAKES_NEW_TOOLS[host] ? 'takes up a new tool' : 'does not take up a new tool');
      });

    test('connects through tap --watch to a server whose first start crashes', async ({ sandbox }) => {
      const steps = [look, edition(1), { waitFor: 'edition' }, call];
      expect(await through('tap', sandbox, BROKEN, steps)).toEqual([[], ifTaken('edition 1, call 1')]);
    });

    test('drives mcp', async ({ sandbox }) => {
      const names = Object.keys(TOOLS).sort();
      const calling = (tool: string) => ({ call: 'call', arguments: { tool, arguments: {} } });
      const [list, again] = [
        { call: 'list', arguments: { kind: 'tools', wait_for_previous: true } },
        calling('edition'),
      ];
      const following = [
        { call: 'subscribe', arguments: { uri: 'edited://note' } },
        calling('touch'),
        { call: 'traffic', arguments: { wait: 5 } },
      ];
      const editing = [edition(2, 'fresh'), again, calling('fresh'), BROKEN, again, edition(3), again];
      expect(
        await through('mcp', sandbox, edition(1), [{ look: names }, list, again, again, ...following, ...editing]),
      ).toEqual([
        names,
        saying('Runs edition.'),
        saying('edition 1, call 1'),
        saying('edition 1, call 2'),
        saying('edited://note'),
        saying('touched'),
        expect.stringMatching(/updated.*edited:\/\/note/s),
        expect.stringMatching(/Restarted.*fresh.*edition 2, call 1/s),
        saying('fresh is here'),
        saying('a planted bug'),
        saying('edition 3, call 1'),
      ]);
    });
  });
