// Installs small open models, and serves them with Ollama or llama.cpp, at temperature 0 and with a fixed seed.

import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { freePort, startProcess } from '../support/processes.ts';
import { cached, fromCondaForge, fromPyPI, output } from './setup.ts';

export interface Model {
  name: string;
  repository: string;
  revision: string;
}

/** The smallest of its family that chooses the right tool. Those of 135M and 360M do not. */
export const TOOL_MODEL: Model = {
  name: 'smollm2-1.7b',
  repository: 'HuggingFaceTB/SmolLM2-1.7B-Instruct',
  revision: '31b70e2e869a7173562077fd711b654946d38674',
};

/** Reads a long prompt in seconds. */
export const FAST_MODEL: Model = {
  name: 'smollm2-135m',
  repository: 'HuggingFaceTB/SmolLM2-135M-Instruct',
  revision: '12fd25f77366fa6b3b4b768ec3050bf629380bac',
};

const QUANTIZATION = 'q8_0';
// Threads that wait for each other crawl when the window takes a core from them.
const THREADS = Math.ceil(os.availableParallelism() / 2);

// The models' own template has no place for tools. These two say the same, and nothing of any one tool or question.
const offering = (tools: string) => `

You have access to the following tools:
<tools>${tools}</tools>

If a function can help, call it, in this format and with no other text:
<tool_call>[{"name": "function_name", "arguments": {"argument": "value"}}]</tool_call>
Once you have its result, answer in plain words.`;
const returning = (result: string) => `The function returned: ${result}\nNow answer my question in plain words.`;
const turn = (role: string, content: string) => `<|im_start|>${role}\n${content}<|im_end|>\n`;
const DEFAULT_SYSTEM = 'You are a helpful assistant.';

const GO_CALLS = `{{ range $index, $call := .ToolCalls }}{{ if $index }}, {{ end }}{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}{{ end }}`;
const GO_TEMPLATE = [
  turn('system', `{{ or .System "${DEFAULT_SYSTEM}" }}{{ if .Tools }}${offering('{{ .Tools }}')}{{ end }}`),
  '{{ range .Messages }}{{ if eq .Role "user" }}',
  turn('user', '{{ .Content }}'),
  '{{ else if eq .Role "assistant" }}',
  turn('assistant', `{{ .Content }}{{ if .ToolCalls }}<tool_call>[${GO_CALLS}]</tool_call>{{ end }}`),
  '{{ else if eq .Role "tool" }}',
  turn('user', returning('{{ .Content }}')),
  '{{ end }}{{ end }}<|im_start|>assistant\n',
].join('');

const JINJA_CALLS = `{% for call in message.tool_calls %}{% if not loop.first %}, {% endif %}{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}{% endfor %}`;
const JINJA_SYSTEM = `{{ messages[0].content if messages[0].role == "system" else "${DEFAULT_SYSTEM}" }}`;
const JINJA_TEMPLATE = [
  // Jinja drops the line break that follows a tag.
  turn('system', `${JINJA_SYSTEM}{% if tools %}\n${offering('{{ tools | tojson }}')}{% endif %}`),
  '{% for message in messages %}{% if message.role == "user" %}',
  turn('user', '{{ message.content }}'),
  '{% elif message.role == "assistant" %}',
  turn(
    'assistant',
    `{{ message.content or "" }}{% if message.tool_calls %}<tool_call>[${JINJA_CALLS}]</tool_call>{% endif %}`,
  ),
  '{% elif message.role == "tool" %}',
  turn('user', returning('{{ message.content }}')),
  '{% endif %}{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}',
].join('');

// Ollama's compatible APIs put a temperature of 1 in the place of the model's, which top_k makes harmless.
const MODELFILE = `FROM ./weights
TEMPLATE """${GO_TEMPLATE}"""
PARAMETER temperature 0
PARAMETER top_k 1
PARAMETER repeat_penalty 1
PARAMETER seed 1
PARAMETER num_thread ${THREADS}
PARAMETER stop <|im_end|>
`;

// Each has an environment of its own: Ollama crashes on llama.cpp's build of ggml.
const installOllama = async () => path.join(await fromCondaForge('ollama', ['ollama=0.24.0=cpu*']), 'ollama');
const LLAMA_CPP_BUILD = 9222;
const installLlamaCpp = async () =>
  path.join(await fromCondaForge('llama.cpp', [`llama.cpp=${LLAMA_CPP_BUILD}=cpu*`]), 'llama-server');

async function startOllama(home: string) {
  const [program, host] = [await installOllama(), `127.0.0.1:${await freePort()}`];
  const env = { PATH: process.env.PATH, HOME: home, OLLAMA_HOST: host, OLLAMA_NO_CLOUD: '1' };
  const { stop } = await startProcess(program, ['serve'], { env, ready: /Listening on/ });
  return { address: `http://${host}/v1`, stop, run: (...args: string[]) => output(program, args, { env, cwd: home }) };
}

/** The files of the one model that Ollama has in a home folder, by kind. */
function filesIn(home: string): Record<string, string> {
  const store = path.join(home, '.ollama/models');
  const [manifest] = fs
    .readdirSync(store, { recursive: true, encoding: 'utf8' })
    .filter((file) => /latest$/.test(file));
  const { config, layers } = JSON.parse(fs.readFileSync(path.join(store, manifest), 'utf8'));
  const fileOf = (digest: string) => path.join(store, 'blobs', digest.replace(':', '-'));
  return Object.fromEntries(
    [config, ...layers].map(({ mediaType, digest }) => [mediaType.split('.').at(-1), fileOf(digest)]),
  );
}

/** Downloads a model, and has Ollama convert it. Returns a home folder in which Ollama has it. */
function install({ name, repository, revision }: Model) {
  return cached(name, [repository, revision, QUANTIZATION, MODELFILE], async (home) => {
    const client = path.join(await fromPyPI('huggingface', ['huggingface_hub==2.9.0']), 'hf');
    const weights = path.join(home, 'weights');
    const files = ['model.safetensors', 'config.json', 'generation_config.json', 'special_tokens_map.json'];
    const wanted = [...files, 'tokenizer.json', 'tokenizer_config.json'];
    output(client, ['download', repository, ...wanted, '--revision', revision, '--local-dir', weights]);
    fs.writeFileSync(path.join(home, 'Modelfile'), MODELFILE);
    const ollama = await startOllama(home);
    try {
      ollama.run('create', name, '--quantize', QUANTIZATION);
    } finally {
      await ollama.stop();
    }
    // The weights as they came, and the steps of their conversion, are five times the model's size.
    const kept = Object.values(filesIn(home));
    const blobs = fs.readdirSync(path.dirname(kept[0])).map((blob) => path.join(path.dirname(kept[0]), blob));
    for (const file of [weights, ...blobs]) if (!kept.includes(file)) fs.rmSync(file, { recursive: true });
  });
}

export interface ServedModel {
  /** It ends in /v1. */
  address: string;
  /** As the server lists it. */
  name: string;
  /** The server with its version, and the model. */
  description: string;
  stop(): Promise<void>;
}

const describe = (server: string, { repository }: Model) => `${server}, ${path.basename(repository)} ${QUANTIZATION}`;

export async function serveWithOllama(model: Model): Promise<ServedModel> {
  const { address, stop, run } = await startOllama(await install(model));
  const version = /[\d.]{3,}/.exec(run('--version'));
  return { address, stop, name: `${model.name}:latest`, description: describe(`Ollama ${version}`, model) };
}

export async function serveWithLlamaCpp(model: Model, more = {}): Promise<ServedModel> {
  const [program, home, port] = [await installLlamaCpp(), await install(model), await freePort()];
  const options = {
    model: filesIn(home).model,
    alias: model.name,
    'chat-template': JINJA_TEMPLATE,
    host: '127.0.0.1',
    port,
    threads: THREADS,
    'ctx-size': 4096,
    parallel: 1,
    temp: 0,
    seed: 1,
    ...more,
  };
  const args = Object.entries(options).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const { stop } = await startProcess(program, ['--jinja', '--offline', ...args], { ready: /server is listening/ });
  const address = `http://127.0.0.1:${port}/v1`;
  return { address, stop, name: model.name, description: describe(`llama.cpp ${LLAMA_CPP_BUILD}`, model) };
}
