import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa, execaSync } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { commitJournal, copyMounted, format, mount } from '../../support/ext4-image.ts';
import { CLI } from '../../support/host.ts';
import { night } from '../../support/night.ts';
import { scratchFolder } from '../../support/scratch.ts';

const canMount = existsSync('/dev/loop-control') && spawnSync('unshare', ['-mpf', 'mkfs.ext4', '-V']).status === 0;

/**
 * A machine whose repository and home are on an ext4 image, in namespaces of its own. `boot` runs a script in the
 * repository, after which the power is cut: its processes end with it, and the next boot has what had reached the disk.
 */
function machineFor(project) {
  const folder = scratchFolder();
  const disk = join(folder, 'disk');
  mkdirSync(disk);
  let boots = 0;

  return async function boot(script) {
    const [image, next] = [boots, ++boots].map((n) => join(folder, `${n}.img`));
    const isFirst = boots === 1;
    const lines = [
      isFirst && format(image),
      mount(image, disk),
      isFirst && `cp -a ${project.root} ${disk}/project; sync -f ${disk}`,
      `cd ${disk}/project`,
      'unshare --pid --fork --kill-child --mount-proc bash -ec "$0"',
      commitJournal(disk),
      copyMounted(image, next),
    ];
    const inner = `ouroboros() { "${process.execPath}" "${CLI}" "$@"; }\n${script}`;
    const flags = ['--mount', '--pid', '--fork', '--kill-child'];
    const child = execa('unshare', [...flags, 'bash', '-ec', lines.filter(Boolean).join('\n'), inner], {
      env: { OUROBOROS_HOME: `${disk}/home` },
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    return (await child).stdout;
  };
}

test.skipIf(!canMount)(
  "after power cuts a reverted file is whole, and the agent's commits are kept or redone",
  async () => {
    const project = night({
      files: { 'README.md': 'A project.\n', 'same.txt': 'The same.\n' },
      script: {
        actor: async ({ n, again, gate, write, sh }) => {
          if (n === 1) write('README.md', 'Broken.\n');
          // Written anew with the same text, as by a formatter or a checkout.
          if (n === 2 && again === 0) sh('rm same.txt; git checkout same.txt');
          if (n > 1) write(`work-${n}.txt`, `${n}\n`);
          if (n > 1) sh(`git add -A; git -c user.name=A -c user.email=a@example.com commit -qm "Own ${n}" || true`);
          if (n === 3 && again === 0) await gate('committed');
          return `Subject: Work ${n}`;
        },
      },
      config: { critic: 'rules', scribe: 'rules', checks: ['grep -q project README.md'], stop: { max_iterations: 3 } },
    });
    const boot = machineFor(project);
    await boot(`ouroboros run; until [ -e ${project.folder}/at-committed ]; do sleep 0.05; done`);
    const output = await boot(`
    git fsck >/dev/null 2>&1 || echo damaged
    ouroboros resume >/dev/null
    until ouroboros status --json | grep -q '"state": *"stopped"'; do sleep 0.5; done
    git fsck --no-dangling; git status --porcelain
    cat README.md same.txt work-2.txt work-3.txt
    git log --format=%s --grep='Ouroboros-Step: person'
    ouroboros report --json`);

    const [lines, report] = output.split(/^(?=\{)/m);
    expect(lines).toBe('damaged\nA project.\nThe same.\n2\n3\n');
    const { iterations, notices } = JSON.parse(report);
    expect(iterations.map(({ outcome }) => outcome)).toEqual(['reverted', 'kept', 'kept']);
    expect(notices.map(({ text }) => text).join('\n')).toMatch(/have been repaired.*had emptied same\.txt/s);
  },
);

test.skipIf(!canMount)(
  'a worktree that a killed launch began and the next one finished outlasts a power cut',
  async () => {
    const project = night({ script: { actor: ({ gate }) => gate('working') } });
    const git = execaSync('sh', ['-c', 'command -v git']).stdout;
    const killing = `#!/bin/sh\n${git} "$@" || exit\ncase "$*" in *'worktree add'*) kill -9 $PPID;; esac\n`;
    mkdirSync(join(project.folder, 'bin'));
    writeFileSync(join(project.folder, 'bin/git'), killing, { mode: 0o755 });
    const boot = machineFor(project);

    const first = await boot(`
    PATH=${project.folder}/bin:$PATH ouroboros run --worktree || echo "exit $?"
    ouroboros run --worktree
    until [ -e ${project.folder}/at-working ]; do sleep 0.05; done`);

    expect(first).toContain('exit 137');
    expect(await boot('git -C "$OUROBOROS_HOME"/worktrees/*/ branch --show-current')).toBe('ouroboros/run');
  },
);
