import { Fault } from '#shared/failure.ts';
import {
  MODEL_PRESETS,
  type ModelChoice,
  type ModelEndpoint,
  type ModelProvider,
  modelChoices,
  providerOf,
} from '#shared/models.ts';
import { shortHash } from '../hash.ts';
import type { Keychain } from '../secrets/keychain.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { HostServices } from '../services.ts';
import type { StateFile } from '../storage/state-file.ts';
import type { Network } from '../transports/network.ts';

export interface NewEndpoint extends Pick<ModelEndpoint, 'name' | 'api' | 'provider' | 'baseUrl'> {
  key: string;
  /** For an endpoint that lists none. */
  models: string[];
}

/** How a model has to be asked, as far as its refusals have shown. */
export interface Needs {
  provider: ModelProvider;
  /** For Ollama, once its own setting has proved too small. */
  contextTokens?: number;
  /** The reason for each, by its hash. */
  refusedFiles: Record<string, string>;
  refusedReasoning: string[];
}

/** All that it takes to ask one model. */
export interface ModelAccess extends ModelChoice {
  key: string;
  network: Network;
  /** None of them is sent to it. */
  secrets: Secrets;
  needs: Needs;
}

const keychainKey = (endpointId: string) => `model-${endpointId}`;

function checkedAddress(typed: string): string {
  const url = URL.canParse(typed.trim()) ? new URL(typed.trim()) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Fault('configuration', 'The address must start with http:// or https://.');
  if (url.username || url.password || url.search)
    throw new Fault('configuration', 'The address may hold no password and no query. A key goes in its own field.');
  return `${url.origin}${url.pathname}`.replace(/\/+$/, '');
}

function checkedKey(typed: string): string {
  const key = typed.trim();
  if (/[^!-~]/.test(key)) throw new Fault('configuration', 'The key holds a space or a character that no key has.');
  return key;
}

/** The user's model endpoints. A key belongs to one address, and is sent to no other. */
export class Models {
  /** The model that the chat uses, which is also the one that a server may sample by default. */
  chosenId?: string;
  private learning?: Promise<unknown>;
  /** By model. They are not stored, since what is behind an address can change. */
  private readonly needs = new Map<string, Needs>();
  /** By endpoint, for this process only. */
  private readonly givenKeys = new Map<string, string>();

  constructor(
    private readonly file: StateFile<ModelEndpoint>,
    private readonly keychain: Keychain,
    private readonly secrets: Secrets,
    private readonly network: Network,
    private readonly services: Pick<HostServices, 'publish'>,
  ) {}

  get choices(): ModelChoice[] {
    return modelChoices(Object.values(this.file.read()));
  }

  get chosen(): ModelChoice | undefined {
    return this.choices.find(({ id }) => id === this.chosenId);
  }

  /** It is noted beside the endpoints too, since the command line does not open the window's store. */
  choose(modelId: string | undefined): void {
    this.chosenId = modelId;
    const { endpoint: itsEndpoint, name } = this.chosen ?? {};
    for (const endpoint of Object.values(this.file.read())) {
      const chosen = endpoint.id === itsEndpoint?.id ? name : undefined;
      if (chosen !== endpoint.chosen) this.file.update(endpoint.id, (now) => now && { ...now, chosen });
    }
  }

  /** The models at an address, which is not saved. Without a key, that of a saved endpoint at this very address is used. */
  async at(address: string, names: string[], givenKey = ''): Promise<ModelChoice[]> {
    const [baseUrl, key] = [checkedAddress(address), checkedKey(givenKey)];
    const { api = 'openai' } = MODEL_PRESETS.find((preset) => preset.baseUrl === baseUrl) ?? {};
    const unsaved = {
      id: shortHash(api, baseUrl),
      name: new URL(baseUrl).host,
      api,
      baseUrl,
      hasKey: false,
      models: [],
    };
    const endpoint = Object.values(this.file.read()).find((saved) => saved.baseUrl === baseUrl) ?? unsaved;
    if (key) this.givenKeys.set(endpoint.id, key);
    const ownKey = await this.keyOf(endpoint);
    return modelChoices([{ ...endpoint, models: names.length > 0 ? names : await this.list(endpoint, ownKey) }]);
  }

  /** Saves an endpoint, or replaces the one at its address. Says whether its key outlives this process. */
  async add({
    name,
    api,
    provider,
    models,
    ...given
  }: NewEndpoint): Promise<{ endpoint: ModelEndpoint; isKeyKept: boolean }> {
    const baseUrl = checkedAddress(given.baseUrl);
    const key = checkedKey(given.key);
    this.secrets.add(key);
    const endpoint = { id: shortHash(api, baseUrl), name, api, provider, baseUrl, hasKey: key !== '', models };
    if (models.length === 0) endpoint.models = await this.list(endpoint, key);
    const hadKey = this.file.read()[endpoint.id]?.hasKey;
    if (hadKey && !key) await this.keychain.delete(keychainKey(endpoint.id));
    const isKeyKept = !key || (await this.keychain.set(keychainKey(endpoint.id), key));
    this.save(endpoint.id, endpoint);
    if (this.chosen) this.choose(this.chosenId);
    return { endpoint, isKeyKept };
  }

  async refresh(id: string): Promise<void> {
    const endpoint = this.file.read()[id];
    const models = endpoint && (await this.list(endpoint, await this.keyOf(endpoint)));
    this.file.update(id, (now) => now && { ...now, models: models ?? now.models });
    this.needs.clear();
    this.publish();
  }

  async remove(id: string): Promise<void> {
    if (this.file.read()[id]?.hasKey) await this.keychain.delete(keychainKey(id));
    this.save(id, undefined);
  }

  /** Has the keys hidden from now on. It waits for the chat's first use, since the keychain may prompt. */
  learnKeys(): Promise<unknown> {
    this.learning ??= Promise.allSettled(Object.values(this.file.read()).map((endpoint) => this.keyOf(endpoint)));
    return this.learning;
  }

  /** With a key given, the keychain is not asked. */
  async access(choice: ModelChoice, key?: string): Promise<ModelAccess> {
    const { id, endpoint } = choice;
    const needs = this.needs.get(id) ?? { provider: providerOf(endpoint), refusedFiles: {}, refusedReasoning: [] };
    this.needs.set(id, needs);
    return { ...choice, needs, network: this.network, secrets: this.secrets, key: key ?? (await this.keyOf(endpoint)) };
  }

  publish(): void {
    this.services.publish({ modelEndpoints: Object.values(this.file.read()) });
  }

  private async list(endpoint: ModelEndpoint, key: string): Promise<string[]> {
    return (await import('./endpoint.ts')).listModels(endpoint, key, this.network);
  }

  private save(id: string, endpoint: ModelEndpoint | undefined): void {
    this.file.set(id, endpoint);
    this.needs.clear();
    this.publish();
  }

  private async keyOf({ id, api, baseUrl, name, hasKey }: ModelEndpoint): Promise<string> {
    const key = this.givenKeys.get(id) ?? (hasKey ? await this.keychain.get(keychainKey(shortHash(api, baseUrl))) : '');
    if (key === undefined) {
      throw new Fault('model', `The key for ${name} is not in the keychain.`, {
        hint: 'Enter it again under Manage Models.',
      });
    }
    this.secrets.add(key);
    return key;
  }
}
