import { flagValue } from '../../activities/launch/flags.ts';
import { MAX_CONFIG_BYTES } from '../../activities/launch/user-files.ts';
import { readUserText } from '../../activities/store/user-text.ts';
import { stripPasteArtifacts } from '../../core/config/clean-text.ts';
import { words } from '../../core/config/roles.ts';
import { closestName } from '../../core/config/spelling.ts';
import { readYaml } from '../../core/config/yaml.ts';
import { UsageError } from '../../core/errors.ts';
import { flowNamed } from '../../core/flows/registry.ts';
import { type FlowSettings, settingsOf } from '../../core/flows/settings.ts';
import { isMap } from '../../core/is-map.ts';
import { oneLine } from '../../core/text.ts';

interface Given {
  remembered: FlowSettings | undefined;
  file: string | undefined;
  flags: Record<string, string>;
}

/** Precedence: flag, file, the loop's saved settings, default. */
export function resolveSettings(flow: string, { remembered, file, flags }: Given): FlowSettings {
  const fromFile = file === undefined ? undefined : readSettingsFile(flow, file);
  for (const [key, text] of Object.entries(flags)) check(flow, key, text, `--${key.replaceAll('_', '-')}`);
  const written = [...settingsOf(flowNamed(flow))].map(([key, { byDefault }]) => [
    key,
    flags[key] ?? fromFile?.written?.[key] ?? remembered?.written[key] ?? byDefault,
  ]);
  const command = fromFile?.command === undefined ? (remembered?.command ?? null) : fromFile.command;
  return { written: Object.fromEntries(written), command };
}

export function settingChoices(flow: string): string {
  return `The settings of ${flow} are: ${[...settingsOf(flowNamed(flow)).keys()].join(', ')}.`;
}

function readSettingsFile(flow: string, file: string): Partial<FlowSettings> {
  const { value, lineOf } = readYaml(
    stripPasteArtifacts(readUserText(file, { label: file, maxBytes: MAX_CONFIG_BYTES })),
    file,
  );
  const keys = value ?? {};
  if (!isMap(keys)) throw new UsageError(`${file}:1: expected lines such as "budget: 10". ${settingChoices(flow)}`);
  const { command, ...settings } = keys;
  const written = Object.entries(settings).map(([key, text]) => [
    key,
    check(flow, key, text, `${file}:${lineOf([key])}: ${oneLine(key, 60)}`),
  ]);
  const program = words().nullish().safeParse(command);
  if (!program.success)
    throw new UsageError(`${file}:${lineOf(['command'])}: command: ${program.error.issues[0]?.message}`);
  return { written: Object.fromEntries(written), command: program.data };
}

function check(flow: string, key: string, text: unknown, where: string): string {
  const known = settingsOf(flowNamed(flow));
  const setting = known.get(key);
  if (!setting) {
    const meant = closestName(key, [...known.keys(), 'command']);
    throw new UsageError(
      `${where}: unknown setting. ${meant ? `Did you mean "${meant}"? ` : ''}${settingChoices(flow)}`,
    );
  }
  if (typeof text !== 'string')
    throw new UsageError(`${where}: expected one value (${setting.summary}), such as ${setting.byDefault}.`);
  flagValue(where, text, setting.parse);
  return text.trim();
}
