import { ROLES } from '../../core/chain.ts';
import { harnessSettingsFolder, savedEnvironment } from '../store/environment.ts';
import type { Launch } from '../store/launch.ts';
import { adapterFor } from './harness/registry.ts';
import { savedSettings } from './harness/saved-settings.ts';

/** Copies the settings of each harness in the chains, before the actor can edit them. An existing copy is kept. */
export async function saveHarnessSettings({
  runId,
  dir,
  chains,
}: Pick<Launch, 'runId' | 'dir' | 'chains'>): Promise<void> {
  const site = { cwd: dir, env: savedEnvironment(runId), settings: harnessSettingsFolder(runId), scratch: dir };
  const names = new Set(ROLES.flatMap((role) => chains[role].map(({ harness }) => harness)));
  await Promise.all(
    [...names].map(adapterFor).map(({ name, saveSettings }) => saveSettings && savedSettings(name, site, saveSettings)),
  );
}
