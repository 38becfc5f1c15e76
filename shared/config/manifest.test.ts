import { expect, test } from 'vitest';
import { installOptions } from './manifest.ts';

const option = (spec, given = {}) =>
  installOptions({ name: 'org.example/tides', packages: [{ identifier: 'pkg', version: '2', ...spec }] }, given)[0];
const line = (...args) => {
  const { command, args: rest } = option(...args).server.definition;
  return [command, ...rest].join(' ');
};
const fixed = (value) => [{ type: 'positional', value }];

test.each([
  [{ registryType: 'npm', runtimeArguments: fixed('R'), packageArguments: fixed('P') }, 'npx -y R pkg@2 P'],
  [{ registryType: 'pypi', version: undefined }, 'uvx pkg'],
  [{ registryType: 'oci', environmentVariables: [{ name: 'A', value: '1' }] }, 'docker run -i --rm -e A pkg:2'],
  [{ registryType: 'oci', identifier: 'host:5000/pkg:1' }, 'docker run -i --rm host:5000/pkg:1'],
  [{ registryType: 'nuget' }, 'dnx pkg@2 --yes'],
  [{ registryType: 'nuget', packageArguments: [{ type: 'named', name: '--bare' }] }, 'dnx pkg@2 --yes -- --bare'],
])('%j runs as %s', (spec, expected) => {
  expect(line(spec)).toBe(expected);
});

test('missing values become inputs: repeated, required, or dropped when optional', () => {
  const packageArguments = [
    { type: 'named', name: '--dir', description: 'd', isRepeated: true },
    { type: 'positional', valueHint: 'mode', isRequired: true, choices: ['a', 'b'] },
    { type: 'named', name: '--mount', value: 'src={from}', variables: { from: {} } },
  ];
  const spec = { registryType: 'pypi', packageArguments };
  const given = { 'tides-dir': 'x\ny' };
  expect(line(spec, given)).toBe('uvx pkg==2 --dir ${input:tides-dir} --dir ${input:tides-dir-2} ${input:tides-mode}');
  expect(option(spec, given)).toMatchObject({
    answers: { 'tides-dir': 'x', 'tides-dir-2': 'y' },
    server: { inputs: [{}, {}, { type: 'pickString' }] },
  });
});

test('a remote takes its variables and headers as inputs', () => {
  const headers = [{ name: 'X-Key', isRequired: true, isSecret: true }];
  const [{ server }] = installOptions({
    name: 'a/b',
    remotes: [{ type: 'sse', url: 'https://{team}.example', variables: { team: {} }, headers }],
  });
  expect(server.definition).toEqual({
    transport: 'sse',
    url: 'https://${input:b-team}.example',
    headers: { 'X-Key': '${input:b-X-Key}' },
  });
  expect(server.inputs[1].password).toBe(true);
});

test('another kind of package is reported', () => {
  expect(option({ registryType: 'cargo' })).toMatchObject({ unsupported: expect.any(String) });
});
