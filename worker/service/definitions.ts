/** What a service manager is to run at boot. */
export interface Service {
  name: string;
  command: string[];
  env: Record<string, string>;
  log: string;
}

export function systemdUnit({ command, env }: Service): string {
  return [
    '[Unit]',
    'Description=Ouroboros host',
    // A shared cluster may be out of reach for long after a boot.
    'StartLimitIntervalSec=0',
    '',
    '[Service]',
    `ExecStart=${command.map((word) => systemdWord(word.replaceAll('$', () => '$$'))).join(' ')}`,
    ...Object.entries(env).map(([name, value]) => `Environment=${systemdWord(`${name}=${value}`)}`),
    'Restart=on-failure',
    'RestartSec=5',
    '# Agents outlive the host, and the next one attaches to them.',
    'KillMode=process',
    '# Nor does one tool that runs out of memory end the rest.',
    'OOMPolicy=continue',
    '',
    '[Install]',
    'WantedBy=default.target',
    '',
  ].join('\n');
}

export function launchdAgent({ name, command, env, log }: Service): string {
  const variables = Object.entries(env).map(([key, value]) => `<key>${key}</key>${xmlString(value)}`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key>${xmlString(name)}
  <key>ProgramArguments</key><array>${command.map(xmlString).join('')}</array>
  <key>EnvironmentVariables</key><dict>${variables.join('')}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>AbandonProcessGroup</key><true/>
  <key>ProcessType</key><string>Interactive</string>
  <key>StandardOutPath</key>${xmlString(log)}
  <key>StandardErrorPath</key>${xmlString(log)}
</dict>
</plist>
`;
}

/** systemd reads C's escapes between quotes, as JSON writes them, and `%` starts a specifier. */
function systemdWord(word: string): string {
  return JSON.stringify(word).replaceAll('%', '%%');
}

function xmlString(text: string): string {
  return `<string>${text.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`)}</string>`;
}
