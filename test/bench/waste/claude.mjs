// One instant turn of the `claude` whose turns and prompts are counted. It remembers nothing, and cannot tell the builds apart.
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { answer } from '../night/stream.mjs';
import { asksForRecord, beginTurn, kept, next, prompt, script } from '../night/turn.mjs';

const DEFECT = `changes/${script.nearlyRight} drops the last item`;

const role = /^# You are the (\w+)/.exec(prompt)[1];
/** The change that the actor's report names, in a critic's or a scribe's prompt. */
const reported = Number(/^Subject: Write change (\d+)/m.exec(prompt)?.[1] ?? 0);

beginTurn();
appendFileSync(kept('prompts'), `${role} ${Buffer.byteLength(prompt)}\n`);
if (role === 'actor') answer(work());
answer(JSON.stringify(role === 'critic' ? review() : record(/The verdict is (\w+)/.exec(prompt)[1])));

/** The nearly right change has its defect for as long as the prompt does not tell of it. */
function work() {
  const change = Number(/^Unit: \w+ change (\d+)/m.exec(prompt)?.[1] ?? next);
  if (change === 0) return 'Changed: nothing.\nEvidence: changes/ has every change, so the goal is done.';
  const isBroken = change === script.nearlyRight && !prompt.includes(DEFECT);
  const code = Array.from({ length: 30 }, (_, at) => `  const part${at} = step${change}(items, ${at});\n`);
  writeFileSync(`changes/${change}`, `${isBroken ? 'broken' : 'good'}\n${code.join('')}`);
  return `Subject: Write change ${change}
Changed: changes/${change} now takes each item through its thirty steps, as the charter plans.
Evidence: I ran it on a small input, and it printed what I expected.
Next: the first change that is missing.`;
}

function review() {
  const opinion = judge();
  const did = reported ? `Wrote change ${reported}` : 'Changed nothing';
  return { ...opinion, did, ...(asksForRecord && { record: record(opinion.verdict) }) };
}

/** It finds the defect in the tests' output, and otherwise goes by what the loop has established. */
function judge() {
  const [, established = ''] = prompt.split('# What the loop has established');
  const [, diff = ''] = prompt.split(/^#+ The (?:actor's )?diff\b/m);
  const hasDefect = diff.includes(`FAIL ${DEFECT}`);
  if (hasDefect && prompt.includes('`revise`'))
    return { verdict: 'revise', reason: `${DEFECT}.`, reply: unit('Fix', script.nearlyRight) };
  if (hasDefect || /rejects the change|cannot be kept/.test(established)) {
    const other = established.includes('must name a different unit') && next;
    const reason = hasDefect ? `${DEFECT}.` : "The diff looks sound, but the loop's own measurement is against it.";
    return { verdict: 'reject', reason, reply: unit('Write', other || reported) };
  }
  const reason = 'The diff does what the report says, and keeps to the charter.';
  if (next === 0) return { verdict: 'done_accepted', reason, met: [/gap-[\w-]+/.exec(prompt)[0]] };
  return { verdict: 'continue', reason, reply: unit('Write', next) };
}

function unit(verb, change) {
  return `Unit: ${verb} change ${change}\nStop when: changes/${change} is whole.\nExpect: sh test.sh passes.`;
}

function record(verdict) {
  const written = script.tasks.filter((_, at) => existsSync(`changes/${at + 1}`)).length;
  const hasFailed = verdict === 'reject' || verdict === 'revise';
  const cause = reported === script.nearlyRight && prompt.includes(DEFECT) ? DEFECT : 'a measurement was against it';
  return {
    title: reported ? `Write change ${reported}` : 'Find every change written',
    what: reported ? `changes/${reported} takes each item through its thirty steps.` : 'Nothing was changed.',
    why: 'The charter asks for every planned change.',
    method: 'The loop ran sh test.sh and sh bench.sh.',
    result: hasFailed ? `It was not passed: ${cause}.` : 'The critic passed it.',
    summary: `The run is to write ${script.tasks.length} changes without slowing the program. The tree has ${written}.`,
  };
}
