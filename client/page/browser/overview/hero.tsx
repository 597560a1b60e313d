/** @jsxImportSource preact */

import type { VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { missionBesideTitle } from '../../../../core/journal/facts/words.ts';
import { formatSpan } from '../../../../core/text.ts';
import type { Now, Overview } from '../../data.ts';
import { PageContext } from '../context.ts';
import { RunButtons } from '../control/buttons.tsx';
import { IterationLink, Link } from '../link.tsx';
import { VerdictTag } from '../marks.tsx';
import { moment } from '../text/format.ts';
import { InlineText, Markdown } from '../text/markdown.tsx';

/** The run's goal and status at a glance. */
export function Hero({ overview, now }: { overview: Overview; now: Now }): VNode {
  const { goal, summary, verdict, pullRequest, branch } = overview;
  const { task } = useContext(PageContext);
  return (
    <div class={overview.backlog && !summary ? 'hero across' : 'hero'}>
      <div class="goal">
        <h1 class={goal.title.length > LONG_TITLE ? 'long' : ''} tabIndex={-1}>
          <InlineText text={goal.title} />
        </h1>
        {missionBesideTitle(goal) && <Mission text={goal.mission} />}
      </div>
      <div class="card present">
        <Activity now={now} overview={overview} />
        <RunButtons now={now} overview={overview} />
        {verdict && <LastVerdict {...verdict} next={now.stoppedAt ? '' : verdict.next} />}
        {pullRequest && <PullRequest {...pullRequest} />}
        {branch && !task && (
          <section id="review" aria-label="Review">
            <Link to={{ change: '' }}>Review the whole change →</Link>
          </section>
        )}
      </div>
      {summary && (
        <section id="summary" aria-label="Summary">
          <h2 class="eyebrow story">The story so far</h2>
          <Markdown text={summary} />
        </section>
      )}
    </div>
  );
}

/** A run that was started with a sentence has that for its title. */
const LONG_TITLE = 60;
const SHORT_MISSION = 320;

function Mission({ text }: { text: string }): VNode {
  if (useContext(PageContext).printing || text.length <= SHORT_MISSION) return <Markdown text={text} />;
  return (
    <details class="mission">
      <summary>
        <span>{text.slice(0, SHORT_MISSION).replace(/\s+\S*$/, '')}… </span>
      </summary>
      <Markdown text={text} />
    </details>
  );
}

const STEPS = ['actor', 'checks', 'critic', 'scribe'];
const STEP_OF: Record<string, string> = { orient: 'actor', record: 'scribe' };

function Activity({ now, overview }: { now: Now; overview: Overview }): VNode {
  const { archive, lost, folder, printing } = useContext(PageContext);
  const { headline, stage, turn, next, stoppedAt, tools, status } = now;
  const { judged, needs, stops } = overview;
  const isCurrent = !archive && !lost && !printing;
  const when = (at: number): string =>
    `at ${moment(at)}${isCurrent && at > now.at ? ` (in ${formatSpan(at - now.at)})` : ''}`;
  const ends = [...(stops.deadline ? [`at ${moment(stops.deadline.at)}`] : []), ...now.stops];
  const goesOn = isCurrent && needs.length === 0 && (status === 'running' || status === 'waiting');
  const reached = stage ? STEPS.indexOf(STEP_OF[stage] ?? stage) : -1;
  return (
    <section id="now" aria-label="Now">
      <h2 class="eyebrow">
        {stoppedAt ? 'How it ended' : isCurrent ? 'Right now' : `As of ${moment(now.at)}`}
        {turn && <span class="beside">{turn}</span>}
        {stoppedAt && <span class="beside">{moment(stoppedAt)}</span>}
      </h2>
      <p class="headline">
        <InlineText text={headline} />
      </p>
      <p class="then">
        {next && (next.at === null ? next.text : `${next.text} ${when(next.at)}.`)}
        {goesOn && ' Nothing needs you.'}
      </p>
      {(status === 'paused' || status === 'stopped') && <p class="faint">Commands go in {folder}.</p>}
      {stage && judged && (
        <ol class="steps">
          {STEPS.map((step, index) => (
            <li key={step} class={index <= reached ? step : ''} aria-current={index === reached && 'step'}>
              {step}
            </li>
          ))}
        </ol>
      )}
      {tools.length > 0 && (
        <ol class="tools" aria-label="Latest tool calls">
          {tools.map((tool, index) => (
            <li key={index} title={tool}>
              {shortPaths(tool)}
            </li>
          ))}
        </ol>
      )}
      {!stoppedAt && <p class="faint">Stops {ends.join(', or ') || 'only when you stop it'}.</p>}
    </section>
  );
}

/** The end of a long path says the most, and a narrow line shows only its start. */
function shortPaths(tool: string): string {
  return tool.replace(/(?<=^|\s)[\w.~/-]\S{27,}/g, (word) =>
    word.includes('://') ? word : word.replace(/^.+\/(?=[^/]+\/[^/]+$)/, '…/'),
  );
}

function PullRequest({ url, words }: NonNullable<Overview['pullRequest']>): VNode {
  return (
    <section id="pull-request" aria-label="Pull request">
      <h2 class="eyebrow">Pull request</h2>
      <p class="clamp">
        {url && (
          <a href={url} target="_blank" rel="noopener noreferrer">
            {url.replace(/^https?:\/\//, '')}
          </a>
        )}
        {words}
      </p>
    </section>
  );
}

function LastVerdict({ n, verdict, reason, next }: NonNullable<Overview['verdict']>): VNode {
  return (
    <section id="verdict" aria-label="Last verdict">
      <h2 class="eyebrow">
        Last verdict
        <span class="beside">
          <VerdictTag verdict={verdict} /> <IterationLink n={n} />
        </span>
      </h2>
      <p class="clamp">
        <InlineText text={reason} />
      </p>
      {next && (
        <p class="faint">
          Next: <InlineText text={next} />
        </p>
      )}
    </section>
  );
}
