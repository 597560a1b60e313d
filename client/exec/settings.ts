import { flagValue } from '../../activities/launch/flags.ts';
import { MAX_CONFIG_BYTES } from '../../activities/launch/user-files.ts';
import { readUserText } from '../../activities/store/user-text.ts';
import { stripPasteArtifacts } from '../../core/config/clean-text.ts';
import { words } from '../../core/config/roles.ts';
import { closestName } from '../../core/config/spelling.ts';
import { readYaml } from '../../core/config/yaml.ts';
import { UsageError } from '../../core/errors.ts';
import type { Setting } from '../../core/flows/flow.ts';
import type { FlowSettings } from '../../core/flows/settings.ts';
import { isMap } from '../../core/is-map.ts';
import { oneLine } from '../../core/text.ts';

/** The settings that a flow has. */
export interface SettingTable {
  flow: string;
  known: Map<string, Setting<unknown>>;
}

interface Given {
  remembered: FlowSettings | undefined;
  file: string | undefined;
  flags: Record<string, string>;
}

/** Precedence: flag, file, the loop's saved settings, default. */
export function resolveSettings(table: SettingTable, { remembered, file, flags }: Given): FlowSettings {
  const fromFile = file === undefined ? undefined : readSettingsFile(table, file);
  for (const [key, text] of Object.entries(flags)) check(table, key, text, flagOf(key));
  const written = [...table.known].map(([key, { byDefault }]) => [
    key,
    flags[key] ?? fromFile?.written?.[key] ?? remembered?.written[key] ?? byDefault,
  ]);
  const command = fromFile?.command === undefined ? (remembered?.command ?? null) : fromFile.command;
  return { written: Object.fromEntries(written), command };
}

export function flagOf(key: string): string {
  return `--${key.replaceAll('_', '-')}`;
}

export function settingChoices({ flow, known }: SettingTable): string {
  return `The settings of ${flow} are: ${[...known.keys()].join(', ')}.`;
}

function readSettingsFile(table: SettingTable, file: string): Partial<FlowSettings> {
  const { value, lineOf } = readYaml(
    stripPasteArtifacts(readUserText(file, { label: file, maxBytes: MAX_CONFIG_BYTES })),
    file,
  );
  const keys = value ?? {};
  if (!isMap(keys)) throw new UsageError(`${file}:1: expected lines such as "budget: 10". ${settingChoices(table)}`);
  const { command, ...settings } = keys;
  const written = Object.entries(settings).map(([key, text]) => [
    key,
    check(table, key, text, `${file}:${lineOf([key])}: ${oneLine(key, 60)}`),
  ]);
  const program = words().nullish().safeParse(command);
  if (!program.success)
    throw new UsageError(`${file}:${lineOf(['command'])}: command: ${program.error.issues[0]?.message}`);
  return { written: Object.fromEntries(written), command: program.data };
}

function check(table: SettingTable, key: string, text: unknown, where: string): string {
  const { known } = table;
  const setting = known.get(key);
  if (!setting) {
    const meant = closestName(key, [...known.keys(), 'command']);
    throw new UsageError(
      `${where}: unknown setting. ${meant ? `Did you mean "${meant}"? ` : ''}${settingChoices(table)}`,
    );
  }
  if (typeof text !== 'string')
    throw new UsageError(`${where}: expected one value (${setting.summary}), such as ${setting.byDefault}.`);
  flagValue(where, text, setting.parse);
  return text.trim();
}
