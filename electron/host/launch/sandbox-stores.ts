import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { orElse } from '#shared/failure.ts';
import { isInside } from '../paths.ts';
import type { Environment } from '../services.ts';

// Where a folder also holds programs, as ~/.cargo and ~/.claude do, only its secrets are named. A + is a space.
const IN_HOME = `
  .ssh .gnupg .pki .netrc .authinfo .password-store .vault-token .op .pgpass .my.cnf .mylogin.cnf
  .aws .azure .oci .aliyun .boto .s3cfg .gsutil .databrickscfg .fly/config.yml .wrangler .pulumi/credentials.json
  .terraformrc .terraform.d/credentials.tfrc.json .kube .minikube .docker .dockercfg .kaggle .huggingface
  .git-credentials .git-credential-cache .subversion/auth .npmrc .yarnrc .yarnrc.yml .bunfig.toml .pypirc .pip
  .cargo/credentials .cargo/credentials.toml .gem/credentials .bundle/config .composer/auth.json
  .m2/settings.xml .m2/settings-security.xml .gradle/gradle.properties .nuget/NuGet
  .mozilla .thunderbird .librewolf .var/app snap/firefox snap/chromium snap/brave .gnome2/keyrings
  .claude.json .claude.json.backup .claude/.credentials.json .claude/settings.json .claude/history.jsonl
  .claude/projects .claude/backups .codex .copilot .cursor/mcp.json .codeium .cline .continue .kiro/settings
  .gemini/settings.json .gemini/oauth_creds.json .gemini/mcp-oauth-tokens.json .gemini/.env .gemini/config
  .mcp.json .vscode/mcp.json .mcp-auth .mcp-inspector .mcporter
  .history .sh_history .bash_history .bash_sessions .zsh_history .zhistory .zsh_sessions .python_history
  .node_repl_history .psql_history .mysql_history .sqlite_history .rediscli_history
  Library/Keychains Library/Cookies Library/Safari Library/Containers/com.apple.Safari Library/Preferences/pypoetry`;

/** In ~/.config, and in Application Support on macOS. */
const IN_CONFIG = `
  gcloud doctl hcloud scw rclone netlify configstore .wrangler stripe helm containers/auth.json sops op 1Password
  Bitwarden keepassxc gh hub glab-cli git/credentials github-copilot pip pypoetry/auth.toml pnpm/rc composer/auth.json
  google-chrome google-chrome-beta google-chrome-unstable Google chromium BraveSoftware microsoft-edge Microsoft+Edge
  vivaldi opera com.operasoftware.Opera Arc mozilla Firefox
  Code Code+-+Insiders VSCodium Cursor Windsurf devin zed goose opencode/opencode.json opencode/opencode.jsonc
  Claude/claude_desktop_config.json Claude/config.json Claude/Cookies Claude/Claude+Extensions+Settings mcp-workbench`;

const IN_DATA = `
  keyrings kwalletd python_keyring pki uv/credentials com.vercel.cli opencode/auth.json opencode/mcp-auth.json
  fish/fish_history atuin powershell/PSReadLine`;

/** Variables that move a store, and what is secret below each. */
const MOVED_BY = `
  GNUPGHOME PASSWORD_STORE_DIR NETRC AWS_SHARED_CREDENTIALS_FILE AWS_CONFIG_FILE AZURE_CONFIG_DIR CLOUDSDK_CONFIG
  GOOGLE_APPLICATION_CREDENTIALS KUBECONFIG DOCKER_CONFIG GH_CONFIG_DIR NPM_CONFIG_USERCONFIG npm_config_userconfig
  PIP_CONFIG_FILE CARGO_HOME/credentials.toml HF_HOME/token CODEX_HOME COPILOT_HOME CLAUDE_CONFIG_DIR/.claude.json
  CLAUDE_CONFIG_DIR/.credentials.json HISTFILE ZDOTDIR/.zsh_history XDG_RUNTIME_DIR/containers/auth.json`;

const LINK_DEPTH = 2;

/** A place with credentials, by the name that people know, and where its links lead. */
export interface Store {
  name: string;
  real: string;
}

const words = (list: string) =>
  list
    .trim()
    .split(/\s+/)
    .map((word) => word.replaceAll('+', ' '));

// What cannot be inspected is taken as absent: the server runs as the same user.
export const realPath = (file: string) => orElse(file, () => fs.realpathSync.native(file));
export const textOf = (file: string) => orElse('', () => fs.readFileSync(file, 'utf8'));

/** A manager of dotfiles leaves links here, and the files themselves elsewhere. */
function linksIn(folder: string, depth: number): string[] {
  return orElse([], () => fs.readdirSync(folder, { withFileTypes: true })).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    return entry.isSymbolicLink() ? file : entry.isDirectory() && depth > 1 ? linksIn(file, depth - 1) : [];
  });
}

function usualPlaces(env: Environment, home: string): string[] {
  const below = (list: string[], usual: string, ...moved: (string | undefined)[]) =>
    [path.join(home, usual), ...moved].flatMap((base) => (base ? list.map((name) => path.join(base, name)) : []));
  const support = path.join(home, 'Library/Application Support');
  return [
    ...below(words(IN_HOME), '.'),
    ...below(words(IN_CONFIG), '.config', env.XDG_CONFIG_HOME, support),
    ...below(words(IN_DATA), '.local/share', env.XDG_DATA_HOME, support),
    ...below(['bash/history', 'zsh/history'], '.local/state', env.XDG_STATE_HOME),
    ...below(['huggingface/token', 'huggingface/stored_tokens'], '.cache', env.XDG_CACHE_HOME),
    // uv needs the index that its settings name, so they are hidden only when they hold a password.
    ...below(['uv'], '.config', env.XDG_CONFIG_HOME).filter((uv) => /:\/\/[^\s/]+@/.test(textOf(`${uv}/uv.toml`))),
    ...words(MOVED_BY).flatMap((place) => {
      const [variable = '', ...rest] = place.split('/');
      return env[variable]?.split(path.delimiter).map((base) => path.join(base, ...rest)) ?? [];
    }),
  ];
}

/** What a sandboxed server may not read unless it is allowed. A folder comes before the links in it. */
export function credentialStores(env: Environment, dataFolder: string): Store[] {
  const home = env.HOME ?? homedir();
  const realHome = realPath(home);
  const places = usualPlaces(env, home).filter((place) => path.isAbsolute(place));
  const names = new Set([dataFolder, ...places].flatMap((place) => [place, ...linksIn(place, LINK_DEPTH)]));
  return [...names]
    .map((name) => ({ name, real: fs.existsSync(name) ? realPath(name) : name }))
    .filter(({ name, real }) => name === dataFolder || !(isInside(real, realHome) || isInside('/dev', real)));
}
