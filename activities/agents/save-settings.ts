import { ROLES } from '../../core/chain.ts';
import { environmentOf } from '../store/entry-environment.ts';
import { harnessSettingsFolder, savedWithEntryValues } from '../store/environment.ts';
import type { Launch } from '../store/launch.ts';
import { adapterFor } from './harness/registry.ts';
import { savedSettings } from './harness/saved-settings.ts';

/** Copies the settings of each harness and login in the chains, before the actor can edit them. An existing copy is kept. */
export async function saveHarnessSettings({
  runId,
  dir,
  chains,
}: Pick<Launch, 'runId' | 'dir' | 'chains'>): Promise<void> {
  const shell = savedWithEntryValues(runId);
  const entries = ROLES.flatMap((role) => chains[role]);
  const logins = new Map(entries.map((entry) => [`${entry.harness} ${entry.login?.id}`, entry]));
  await Promise.all(
    [...logins.values()].map((entry) => {
      const { name, saveSettings } = adapterFor(entry.harness);
      const settings = harnessSettingsFolder(runId, entry.login);
      const site = { cwd: dir, env: environmentOf(entry, shell), settings, scratch: dir };
      return saveSettings && savedSettings(name, site, saveSettings);
    }),
  );
}
