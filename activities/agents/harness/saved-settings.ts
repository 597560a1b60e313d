import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { TurnSite } from '../../process/turn.ts';
import { writeJson, writeWhole } from '../../store/files.ts';
import { listSettings, readSettings } from './environment.ts';
import { type Fields, fields, list, parseFields, string } from './stream/fields.ts';

/** A CLI's settings as they stood at the launch. The actor can edit the originals, so later turns use this copy. */
export interface SavedSettings {
  folder: string;
  /** Variables with an API key that must not pay under `billing: auto`, because there was a subscription. */
  withheld: string[];
  /** Whatever else the adapter keeps. */
  values: Fields;
}

export type Project = Pick<TurnSite, 'cwd' | 'env'>;

/** Writes a CLI's files into the folder, and returns the rest of the copy. */
export type SaveSettings = (project: Project, folder: string) => Promise<Omit<SavedSettings, 'folder'>>;

const INDEX = 'saved.json';

/** The run's copy for this harness. It is made now if there is none, as in a run that an older release launched. */
export async function savedSettings(harness: string, site: TurnSite, save: SaveSettings): Promise<SavedSettings> {
  const folder = savedFolder(harness, site);
  const index = parseFields(readSettings(folder, INDEX));
  if (index.version) return { folder, withheld: list(index.withheld).map(string), values: fields(index.values) };
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const saved = await save(site, folder);
  // Written last, so that an interrupted copy is made again.
  writeJson(join(folder, INDEX), { version: 1, ...saved }, { durable: true });
  return { folder, ...saved };
}

export function savedFolder(harness: string, site: TurnSite): string {
  return resolve(site.settings ?? join(site.scratch, 'settings'), harness);
}

/** Empty text is not saved: some CLIs treat an empty file as a setting. */
export function saveFile(folder: string, name: string, text: string): void {
  if (text) writeWhole(join(folder, name), text, { mode: 0o600, durable: true });
}

/** Makes `view` a folder of symbolic links to the entries of `real` that `leftOut` does not match. */
export function linkEntries(real: string, view: string, leftOut: RegExp, always: string[] = []): void {
  mkdirSync(view, { recursive: true, mode: 0o700 });
  for (const name of new Set([...listSettings(real).filter((each) => !leftOut.test(each)), ...always])) {
    symlinkSync(resolve(real, name), join(view, name));
  }
}
