import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { git, writeFiles } from '../support/scratch.ts';
import { CLIS, openLab } from './support/lab.ts';
import { play, roleOf, runIn } from './support/run.ts';
import { usageLimit, writeFile } from './support/steps.ts';

const resetsAt = Math.floor(Date.now() / 1000) * 1000 + 3 * 3_600_000;
const usage = (weekly) => ({ usage: { fiveHour: 0.1, weekly, resetsAt } });

const ROTATIONS = CLIS.map((_, first) => [0, 1, 2].map((offset) => CLIS[(first + offset) % CLIS.length]));

test.each(ROTATIONS)(
  '%s acts, %s judges and %s records, until the weekly window is used up',
  async (actor, critic, scribe) => {
    const lab = await openLab();
    lab.model.script = (request) => play(request, usage(roleOf(request) === 'scribe' ? 0.81 : 0.2));

    const flags = [
      '--actor',
      actor,
      '--critic',
      critic,
      '--scribe',
      scribe,
      '--max-usage',
      '80%',
      '--max-iterations',
      '2',
    ];
    const { said, report, view } = await runIn(lab, ...flags);

    expect(said).toMatch(new RegExp(`paid by +${actor}: .*subscription`));
    expect(report).toMatchObject({
      stopReason: 'max_usage',
      outputTokens: 6 * 20,
      iterations: [{ verdict: 'continue', outcome: 'kept', harness: actor }],
    });
    expect(report.usage).toContainEqual(expect.objectContaining({ harness: scribe, window: 'weekly', fraction: 0.81 }));
    expect(git(lab.repository, 'ls-files', 'by-*')).toBe('by-actor.txt');
    // The critic and scribe were refused by their own CLIs, so the loop had nothing to undo.
    expect(view.notices).toEqual([]);
    expect(view.iterations[0].critic.reason).toBe(`Judged on ${critic}.`);
    expect(readFileSync(join(lab.repository, '.ouroboros/graph/records/r-0002.md'), 'utf8')).toContain(
      `Recorded on ${scribe}`,
    );
  },
);

test.each(ROTATIONS)('%s hits a limit in mid-turn, and the run goes on with %s', async (limited, next) => {
  const lab = await openLab();
  const chain = { harness: limited, fallback: [{ harness: next }] };
  writeFiles(lab.repository, {
    '.ouroboros/config.yml': JSON.stringify({ roles: { actor: chain, critic: chain }, scribe: 'rules' }),
  });
  lab.model.script = (request) => {
    if (request.cli !== limited) return play(request);
    return request.toolResults.length === 0 ? writeFile('half.txt', 'half\n') : usageLimit(resetsAt);
  };

  const { report, view } = await runIn(lab, '--max-iterations', '1');

  expect(view.iterations[0].turns.map(({ role, agent, end }) => `${role} ${agent.harness} ${end.ending}`)).toEqual([
    `actor ${limited} limit`,
    `actor ${next} ok`,
    `critic ${next} ok`,
  ]);
  expect(view.blocks).toMatchObject([{ harness: limited, reason: 'limit', until: resetsAt }]);
  expect(report.iterations).toMatchObject([{ outcome: 'kept', harness: next }]);
  expect(git(lab.repository, 'ls-files', '*.txt')).toBe('by-actor.txt\nhalf.txt');
});

test('with no init and no flags, a goal runs on whichever harnesses are logged in, and a cost stops it', async () => {
  const lab = await openLab();
  lab.model.script = (request) => play(request, { tokens: 100_000 });

  const { said, report } = await runIn(lab, '--max-cost', '0.5', '--max-iterations', '2');

  expect(said).toMatch(/actor +claude .*then codex .*then pi /);
  expect(report).toMatchObject({ run: 'say-hello', stopReason: 'max_cost_usd', iterations: [{ harness: 'claude' }] });
});
