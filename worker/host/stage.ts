import { constants, existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { copyFile, link, mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { listFolder } from '../../activities/disk/files.ts';
import { homeFolder } from '../../activities/disk/home.ts';
import { currentBuild, installedPackage, readBuild, stagedPackage } from '../../activities/disk/installation.ts';

/** The SDK loads these only to bundle workflows, which the build has done. */
const BUNDLER = /^(webpack|@swc\/.*|swc-loader|source-map-loader|memfs|unionfs|@types\/.*)$/;
const NATIVE = `${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-${process.platform === 'darwin' ? 'apple' : 'unknown'}`;
/** What no `require` reaches: sources, types, other module formats, and other platforms' binaries. */
const UNUSED = new RegExp(
  `\\.(map|[cm]?ts|md)$|/rxjs/(src|dist/(esm5?|types|bundles))$|/core-bridge/(sdk-core|src|bridge-macros|releases/(?!${NATIVE})[^/]*)$`,
);

/** Copies this build into the home with the packages it loads, by hard link where it can, so npm cannot take it away. */
export async function stageBuild(): Promise<void> {
  if (existsSync(stagedPackage())) return;
  const source = installedPackage();
  const draft = await mkdtemp(join(homeFolder('builds'), 'draft-'));
  try {
    await copyTree(join(source, 'dist'), join(draft, 'dist'), () => true);
    await copyFile(join(source, 'package.json'), join(draft, 'package.json'));
    await copyDependencies(source, draft);
    if (readBuild(source).id !== currentBuild().id) throw new Error('The package was replaced while it was copied.');
    await rename(draft, stagedPackage());
  } catch (error) {
    // Another process may have been quicker.
    if (!existsSync(stagedPackage())) throw error;
  } finally {
    await rm(draft, { recursive: true, force: true });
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

/** Breadth first, so that the nearest user of a name has it at the top, and another version nests under its user. */
async function copyDependencies(source: string, target: string): Promise<void> {
  const placed = new Map<string, string>();
  const queue = [{ from: source, to: target }];
  for (const { from, to } of queue) {
    for (const name of dependenciesOf(from)) {
      const found = lookUp(from, name, existsSync);
      if (!found || BUNDLER.test(name)) continue;
      const original = realpathSync(found);
      const visible = lookUp(to, name, (folder) => placed.has(folder));
      if (visible && placed.get(visible) === original) continue;
      const copy = join(visible ? to : target, 'node_modules', name);
      placed.set(copy, original);
      queue.push({ from: original, to: copy });
      await copyTree(original, copy, (path) => !UNUSED.test(path) && basename(path) !== 'node_modules');
    }
  }
}

function dependenciesOf(folder: string): string[] {
  const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8')) as Record<string, object>;
  return Object.keys({ ...manifest.dependencies, ...manifest.peerDependencies });
}

/** Node's own search for a package. */
function lookUp(folder: string, name: string, exists: (path: string) => boolean): string | null {
  const candidate = join(folder, 'node_modules', name);
  if (exists(candidate)) return candidate;
  return dirname(folder) === folder ? null : lookUp(dirname(folder), name, exists);
}

async function copyTree(from: string, to: string, isWanted: (path: string) => boolean): Promise<void> {
  await mkdir(to, { recursive: true, mode: 0o700 });
  for (const entry of await readdir(from, { withFileTypes: true })) {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (!isWanted(source)) continue;
    if (entry.isDirectory()) await copyTree(source, target, isWanted);
    else await link(source, target).catch(() => copyFile(source, target, constants.COPYFILE_FICLONE));
  }
}
