/** @jsxImportSource preact */

import type { VNode } from 'preact';
import { missionBesideTitle } from '../../../../core/journal/facts/words.ts';
import type { Now, Overview } from '../../data.ts';
import { IterationLink, VerdictTag } from '../marks.tsx';
import { moment } from '../text/format.ts';
import { InlineText, Markdown } from '../text/markdown.tsx';

/** The run's goal and status at a glance. */
export function Hero({ overview, now }: { overview: Overview; now: Now }): VNode {
  const { goal, summary, verdict, judged, pullRequest } = overview;
  return (
    <div class="hero">
      <div class="goal">
        <h1 class={goal.title.length > LONG_TITLE ? 'long' : ''}>
          <InlineText text={goal.title} />
        </h1>
        {missionBesideTitle(goal) && <Mission text={goal.mission} />}
      </div>
      <div class="card present">
        <Activity now={now} judged={judged} />
        {verdict && <LastVerdict {...verdict} />}
        {pullRequest && <PullRequest {...pullRequest} />}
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
  if (text.length <= SHORT_MISSION) return <Markdown text={text} />;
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

function Activity({ now, judged }: { now: Now; judged: boolean }): VNode {
  const { headline, stage, turn, until, stoppedAt, tools } = now;
  const reached = stage ? STEPS.indexOf(STEP_OF[stage] ?? stage) : -1;
  return (
    <section id="now" aria-label="Now">
      <h2 class="eyebrow">
        {stoppedAt ? 'How it ended' : 'Right now'}
        {turn && <span class="beside">{turn}</span>}
        {stoppedAt && <span class="beside">{moment(stoppedAt)}</span>}
      </h2>
      <p class="headline">{headline}</p>
      {until !== null && <p class="faint">Until {moment(until)}</p>}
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
            <li key={index} class="clip" title={tool}>
              {tool}
            </li>
          ))}
        </ol>
      )}
    </section>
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
