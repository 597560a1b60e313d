import { constants, existsSync, statSync } from 'node:fs';
import { copyFile, link, mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { basename, dirname, join } from 'node:path';
import { listFolder } from '../../activities/store/files.ts';
import { homeFolder } from '../../activities/store/home.ts';
import {
  currentBuild,
  enclosingCheckout,
  installedPackage,
  readBuild,
  stagedPackage,
} from '../../activities/store/installation.ts';

const CORE = '@temporalio/core-bridge';
const TARGET = `${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-${process.platform === 'darwin' ? 'apple-darwin' : 'unknown-linux-gnu'}`;

/** Copies this build into the home with the SDK's native core, by hard link where it can, so npm cannot take it away. */
export async function stageBuild(): Promise<void> {
  if (existsSync(stagedPackage())) return;
  const source = installedPackage();
  const staging = await mkdtemp(join(homeFolder('builds'), 'draft-'));
  try {
    await copyTree(join(source, 'dist'), join(staging, 'dist'));
    await copyFile(join(source, 'package.json'), join(staging, 'package.json'));
    const core = dirname(createRequire(join(source, 'package.json')).resolve(`${CORE}/releases/${TARGET}/index.node`));
    await copyTree(core, join(staging, 'node_modules', CORE, 'releases', TARGET));
    if (readBuild(source).id !== currentBuild().id) throw new Error('The package was replaced while it was copied.');
    await rename(staging, stagedPackage());
  } catch (error) {
    // Another process may have been quicker.
    if (!existsSync(stagedPackage())) throw error;
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

/** Keeps this build and the one before it, from which a command may still be running. */
export async function pruneBuilds(): Promise<void> {
  const folder = dirname(stagedPackage());
  const age = (name: string): number => -(statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs ?? 0);
  const others = listFolder(folder).filter((name) => name !== basename(stagedPackage()));
  const [previous] = others.filter((name) => !name.startsWith('draft-')).sort((a, b) => age(a) - age(b));
  for (const name of others) if (name !== previous) await rm(join(folder, name), { recursive: true, force: true });
}

async function copyTree(from: string, to: string): Promise<void> {
  await mkdir(to, { recursive: true, mode: 0o700 });
  // Through a link, an agent that works in the checkout could edit the code that runs outside its sandbox.
  const mayLink = enclosingCheckout(from) === null;
  for (const entry of await readdir(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    const copy = (): Promise<void> => copyFile(source, target, constants.COPYFILE_FICLONE);
    if (entry.isDirectory()) await copyTree(source, target);
    else await (mayLink ? link(source, target).catch(copy) : copy());
  }
}
