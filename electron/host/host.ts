import path from 'node:path';
import type { Failure } from '#shared/failure.ts';
import { Approvals } from './approvals/approvals.ts';
import { Accounts } from './auth/accounts.ts';
import { Configuration } from './config/configuration.ts';
import { Identities } from './config/identities.ts';
import { Profiles } from './config/profiles.ts';
import { shortHash } from './hash.ts';
import { Launcher } from './launch/launcher.ts';
import { Trust } from './launch/trust.ts';
import { Models } from './models/models.ts';
import { Runs } from './runs/runs.ts';
import { InputAnswers } from './secrets/answers.ts';
import { Keychain, systemEntry } from './secrets/keychain.ts';
import { Secrets } from './secrets/secrets.ts';
import { Preferences } from './servers/preferences.ts';
import { ServerRegistry } from './servers/registry.ts';
import type { HostServices } from './services.ts';
import { StateFile } from './storage/state-file.ts';
import { Network } from './transports/network.ts';

/** Puts together the MCP host that the window and the command line share, from its lowest layer up. */
export function createHost(services: HostServices) {
  const { dataFolder, isAttended } = services;
  const notify = (key: string, failure: Failure | null) =>
    services.publish({ notices: { [key]: secrets.hide(failure) } });
  const file = <Entry>(name: string, folder = dataFolder) => new StateFile<Entry>(path.join(folder, name), notify);

  const secrets = new Secrets();
  secrets.addEnvironment(process.env);
  const keychain = new Keychain(shortHash(dataFolder), systemEntry, notify);
  const answers = new InputAnswers(keychain, file('inputs.json'), services);
  const network = new Network(() => configuration.settings, services.systemProxy);

  const profiles = new Profiles(dataFolder, file('choices.json'));
  const identities = new Identities(file('identities.json'), isAttended);
  const configuration: Configuration = new Configuration(profiles, identities, () => preferences.all);
  const accounts = new Accounts(
    keychain,
    { accounts: file('accounts.json'), registrations: file('registrations.json') },
    secrets,
    services,
  );
  const trust = new Trust(file('trust.json'));
  const launcher = new Launcher({ configuration, trust, answers, secrets, services });
  const approvals = new Approvals(file('approvals.json', profiles.folderOf()), services);
  const models = new Models(file('models.json'), keychain, secrets, network, services);
  const preferences = new Preferences(file('servers.json'));

  const parts = {
    services,
    secrets,
    answers,
    network,
    configuration,
    accounts,
    trust,
    launcher,
    approvals,
    models,
    preferences,
  };
  return {
    ...parts,
    servers: new ServerRegistry(parts),
    runs: new Runs(parts),
    notify,
    switchProfile(name: string): void {
      profiles.activate(name, isAttended);
      approvals.switchFile(file('approvals.json', profiles.folderOf()));
    },
  };
}

export type Host = ReturnType<typeof createHost>;
