import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { homeAt } from '../support/host.ts';
import { removeFolder } from '../support/scratch.ts';
import { CLIS, openLab } from './support/lab.ts';
import { answer, goalMetAfter, inOrder, writeFile } from './support/steps.ts';

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'ouroboros-test-home-')));
const home = homeAt(folder, { OUROBOROS_KEEP_AWAKE: '0', TEMPORAL_CONFIG_FILE: '/dev/null' });

// The host starts from this process's environment, where the Temporal server can be found. Agents get only the lab's.
beforeAll(async () => {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('TEMPORAL_')));
  const { exitCode, stderr } = await home.ouroboros(['up'], { env, extendEnv: false });
  expect(exitCode, stderr).toBe(0);
});

afterAll(async () => {
  await home.end();
  await removeFolder(folder);
});

/** Runs a loop to its end through the built CLI, and gives its view. */
async function exec(lab, ...args) {
  const options = { cwd: lab.repository, env: lab.env, extendEnv: false };
  const { exitCode, stderr } = await home.ouroboros(['exec', ...args, 'hello.txt greets the reader'], options);
  expect(exitCode, stderr).toBe(0);
  return home.view(home.launches().find(({ dir }) => dir === lab.repository));
}

describe.each(CLIS)('%s', (cli) => {
  test("stateful_ralph counts each of a resumed session's tokens once, across a restart and up to the budget", async () => {
    const lab = await openLab();
    lab.model.script = inOrder(answer('First.', { tokens: 3000 }), answer('Again.', { tokens: 7 }));

    await exec(lab, '-f', 'stateful_ralph', '-a', cli, '--budget', '0.00301', '--max-iterations', '1');
    const view = await exec(lab, '-f', 'stateful_ralph', '-a', cli);

    expect(view.iterations.map(({ turns }) => turns[0].end.outputTokens)).toEqual([3000, 7, 7]);
    expect(view).toMatchObject({ outputTokens: 3014, stopped: { reason: 'budget' } });
    expect(JSON.stringify(lab.model.requests[2].body)).toMatch(/First\..*Again\./);
  });

  test("fixed_juice_ralph's rung reaches the model", async () => {
    const lab = await openLab();
    lab.model.script = () => answer('Done.', { tokens: 9000 });

    await exec(lab, '-f', 'fixed_juice_ralph', '-a', `${cli}:high`, '--max-iterations', '3');

    expect(lab.model.requests.map(({ effort }) => effort)).toEqual(['high', 'medium', 'low']);
  });
});

test.each(['claude', 'codex'])('in a round of goal, %s goes on past an answer until the goal is met', async (cli) => {
  const lab = await openLab();
  lab.model.script = goalMetAfter(answer('Not yet.'), writeFile('hello.txt', 'hello\n'), answer('Greeted.'));

  const view = await exec(lab, '-f', 'goal', '-a', cli, '--max-iterations', '1');

  expect(view.iterations).toMatchObject([{ outcome: 'kept', did: 'Greeted.' }]);
  expect(view.outputTokens).toBe(20 * lab.model.requests.length);
  expect(readFileSync(join(lab.repository, 'hello.txt'), 'utf8')).toBe('hello\n');
});

test.each(CLIS)('%s works in a folder that is no repository', async (cli) => {
  const lab = await openLab();
  rmSync(join(lab.repository, '.git'), { recursive: true });
  lab.model.script = inOrder(writeFile('hello.txt', 'hello\n'), answer('Greeted.'));

  const view = await exec(lab, '-f', 'ralph_loop', '-a', cli, '--max-iterations', '1');

  expect(view.iterations).toMatchObject([{ outcome: 'kept', did: 'Greeted.' }]);
  expect(readFileSync(join(lab.repository, 'hello.txt'), 'utf8')).toBe('hello\n');
});
