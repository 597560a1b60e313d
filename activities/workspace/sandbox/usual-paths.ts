import { join } from 'node:path';
import type { Environment } from '../../store/environment.ts';

const words = (...lines: string[]): string[] => lines.flatMap((line) => line.split(' '));

/** Below the user's home. */
const CREDENTIALS = words(
  '.ssh .gnupg .password-store .netrc .git-credentials .git-credential-cache .pgpass .my.cnf .vault-token .pki',
  '.aws .azure .kube .docker .oci .boto .s3cfg .gsutil .terraform.d .terraformrc .pulumi/credentials.json .fly .wrangler',
  '.pypirc .gem/credentials .cargo/credentials .cargo/credentials.toml .composer/auth.json .databrickscfg .kaggle',
  '.cache/huggingface/token .cache/huggingface/stored_tokens .huggingface .1password',
  '.claude .claude.json .claude.json.backup .codex .pi .gemini .cursor .copilot .qwen .continue .aider.conf.yml',
  '.local/state/ouroboros .mozilla .thunderbird .var/app snap/firefox snap/chromium',
  '.bash_history .zsh_history .python_history .node_repl_history .psql_history .mysql_history',
);

/** Below each of the folders in which programs keep their settings and data. */
const APPLICATIONS = [
  ...words(
    'gh hub glab-cli git/credentials gcloud doctl hcloud rclone helm containers/auth.json sops op 1Password Bitwarden',
    'ouroboros temporalio keyrings kwalletd netlify com.vercel.cli .wrangler composer/auth.json pypoetry/auth.toml uv/credentials',
    'github-copilot opencode anthropic Cursor Code Slack fish/fish_history',
    'google-chrome chromium BraveSoftware microsoft-edge vivaldi opera mozilla Firefox Google/Chrome Chromium Arc',
  ),
  'Microsoft Edge',
];

const LIBRARY = words('Keychains Cookies Safari Mail Messages Containers/com.apple.Safari');

/** Each moves one of those places. */
const MOVING_VARIABLES = words(
  'CLAUDE_CONFIG_DIR CODEX_HOME PI_CODING_AGENT_DIR GNUPGHOME GH_CONFIG_DIR GLAB_CONFIG_DIR DOCKER_CONFIG KUBECONFIG NETRC',
  'AWS_SHARED_CREDENTIALS_FILE AWS_CONFIG_FILE AWS_WEB_IDENTITY_TOKEN_FILE AZURE_CONFIG_DIR CLOUDSDK_CONFIG PGPASSFILE',
  'GOOGLE_APPLICATION_CREDENTIALS PASSWORD_STORE_DIR XAUTHORITY TEMPORAL_CONFIG_FILE TEMPORAL_TLS_CLIENT_KEY_PATH',
);

/** The usual places of credentials, whether or not they exist. */
export function credentialPaths(home: string, env: Environment): string[] {
  const usual = ['.config', '.local/share', 'Library/Application Support'].map((folder) => join(home, folder));
  const bases = [...usual, env.XDG_CONFIG_HOME, env.XDG_DATA_HOME].flatMap((base) => base || []);
  return [
    ...CREDENTIALS.map((path) => join(home, path)),
    ...bases.flatMap((base) => APPLICATIONS.map((path) => join(base, path))),
    // Not `.local/share/Claude`: on a disk that ignores case, that holds Claude Code's own program.
    ...['.config', 'Library/Application Support'].map((base) => join(home, base, 'Claude')),
    ...LIBRARY.map((path) => join(home, 'Library', path)),
    ...MOVING_VARIABLES.flatMap((name) => env[name]?.replace(/^~(?=\/)/, () => home).split(':') ?? []),
    ...['/run/secrets', '/etc/ssl/private', '/etc/shadow'],
  ].filter((path) => path.startsWith('/') && !path.startsWith('/dev/'));
}

/** Files that ordinary work needs, and in which people also keep tokens. Below the user's home. */
export const SETTINGS_FILES = words(
  '.npmrc .yarnrc .yarnrc.yml .bunfig.toml .config/pip/pip.conf .pip/pip.conf .config/uv/uv.toml .condarc .bundle/config',
  '.cargo/config.toml .gradle/gradle.properties .m2/settings.xml',
);
export const SHELL_FILES = words('.profile .bashrc .bash_profile .zshrc .zshenv .zprofile .config/fish/config.fish');

/** What the loop or a harness obeys when it is started in a folder. */
export const PROJECT_SETTINGS = words('.git .ouroboros .claude .mcp.json .codex .pi .agents');

/** What a turn or a push is started with. A folder of the checkout that is on `PATH` must not supply them. */
export const TRUSTED_PROGRAMS = words('claude codex pi node git gh ssh');

/** Where test runners keep caches in the checkout. A turn that only reads gets empty ones of its own. */
export const TEST_CACHES = words(
  'node_modules/.cache node_modules/.vite node_modules/.vite-temp .pytest_cache .mypy_cache .ruff_cache .hypothesis',
);

const CACHE_VARIABLES = words(
  'XDG_CACHE_HOME npm_config_cache YARN_CACHE_FOLDER YARN_GLOBAL_FOLDER BUN_INSTALL_CACHE_DIR DENO_DIR COREPACK_HOME',
  'npm_config_store_dir pnpm_config_store_dir',
  'PIP_CACHE_DIR UV_CACHE_DIR POETRY_CACHE_DIR GOCACHE GOMODCACHE CARGO_HOME GRADLE_USER_HOME COMPOSER_CACHE_DIR NUGET_PACKAGES',
);

/** Each variable that moves a package cache, with its folder below `caches`. */
export function cacheVariables(caches: string): [string, string][] {
  return CACHE_VARIABLES.map((name) => [name, join(caches, name.toLowerCase())]);
}
