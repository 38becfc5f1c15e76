export const MODEL_APIS = ['openai', 'anthropic', 'google'] as const;
export type ModelApi = (typeof MODEL_APIS)[number];

/** An address that serves models. Its key, if it has one, is in the keychain only. */
export interface ModelEndpoint {
  id: string;
  name: string;
  api: ModelApi;
  baseUrl: string;
  hasKey: boolean;
  models: string[];
}

export const MODEL_PRESETS: { name: string; api: ModelApi; baseUrl: string; needsKey?: boolean }[] = [
  { name: 'Ollama', api: 'openai', baseUrl: 'http://localhost:11434/v1' },
  { name: 'LM Studio', api: 'openai', baseUrl: 'http://localhost:1234/v1' },
  { name: 'llama.cpp', api: 'openai', baseUrl: 'http://localhost:8080/v1' },
  { name: 'OpenAI', api: 'openai', baseUrl: 'https://api.openai.com/v1', needsKey: true },
  { name: 'OpenRouter', api: 'openai', baseUrl: 'https://openrouter.ai/api/v1', needsKey: true },
  { name: 'Anthropic', api: 'anthropic', baseUrl: 'https://api.anthropic.com/v1', needsKey: true },
  { name: 'Google', api: 'google', baseUrl: 'https://generativelanguage.googleapis.com/v1beta', needsKey: true },
  { name: 'OpenAI-compatible', api: 'openai', baseUrl: '' },
];

/** One model of one endpoint. */
export interface ModelChoice {
  id: string;
  name: string;
  endpoint: ModelEndpoint;
}

export const modelChoices = (endpoints: ModelEndpoint[]): ModelChoice[] =>
  endpoints.flatMap((endpoint) => endpoint.models.map((name) => ({ id: `${endpoint.id}/${name}`, name, endpoint })));

/** The first hint that is part of a model's name wins. Without one, the first model does. */
export function preferredModel<Model extends { name: string }>(models: Model[], hints: string[]): Model | undefined {
  const matching = (hint: string) => models.filter(({ name }) => name.toLowerCase().includes(hint.toLowerCase()));
  return hints.flatMap(matching)[0] ?? models[0];
}
