/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { renderToString } from 'preact-render-to-string';
import { plural } from '../../core/text.ts';
import { Section } from './browser/section.tsx';
import { outcomeOf } from './browser/text/format.ts';
import { InlineText, Markdown } from './browser/text/markdown.tsx';
import type { Item, Parts, TaskRow } from './data.ts';

const LISTED = 50;

/** The run in brief, as HTML that needs no script, style or control. The page's script replaces it. */
export function renderSummary(parts: Parts): string {
  return renderToString(<Summary {...parts} />);
}

function Summary({ now, overview, history, tasks }: Parts): VNode {
  const { run, goal, summary, needs, criteria, problems, jobs, decisions, judged, pullRequest } = overview;
  const met = criteria.filter((criterion) => criterion.met).length;
  const rows = history.rows
    .toReversed()
    .map((row) => ({ title: `${row.n}, ${outcomeOf(row)}${row.did && `: ${row.did}`}` }));
  return (
    <main class="plain">
      <h1>{goal.title}</h1>
      <p>
        <strong>{now.headline}.</strong> The run <code>{run}</code> was {now.status} at {utc(now.at)}.
        {criteria.length > 0 && ` ${met} of ${plural(criteria.length, 'criterion', 'criteria')} met.`}
        {now.next && ` ${now.next.text}${now.next.at === null ? '' : ` at ${utc(now.next.at)}.`}`}
      </p>
      {pullRequest && (
        <p>
          Pull request: {pullRequest.url && <a href={pullRequest.url}>{pullRequest.url}</a>}
          {pullRequest.words}
        </p>
      )}
      <List id="needs" title="Needs you" items={needs} />
      {summary && <Markdown text={summary} />}
      <List
        id="criteria"
        title="Done criteria"
        items={criteria.map(({ met, text, evidence }) => ({
          title: `${met ? 'Met' : 'Open'}: ${text}`,
          text: evidence,
        }))}
      />
      <List id="tasks" title="Tasks" items={tasks.rows.map(taskItem)} />
      <List id="problems" title="Open problems" items={problems} />
      <List id="jobs" title="Jobs" items={jobs} />
      <List id="decisions" title="Decided for you" items={decisions} />
      <List id="iterations" title={judged ? 'Iterations' : 'Rounds'} items={rows} />
      <p class="faint">
        This is the summary. With scripts on, a browser also shows the charts, the diffs and the memory.
      </p>
    </main>
  );
}

function taskItem({ state, title, detail, links }: TaskRow): Item {
  const linked = links.map(({ label, url, words }) => [label, url && `(${url})`, words].filter(Boolean).join(' '));
  return { title: `${state}: ${title}`, text: [detail, ...linked].filter(Boolean).join(' · ') };
}

function List({ id, title, items }: { id: string; title: string; items: Item[] }): VNode | null {
  if (items.length === 0) return null;
  return (
    <Section id={`plain-${id}`} title={title}>
      <ul class="entries">
        {items.slice(0, LISTED).map(({ title, text, command }, index) => (
          <li key={index}>
            <div>
              <InlineText text={title} /> {command && <code class="command">{command}</code>}
              {text && (
                <p class="faint">
                  <InlineText text={text} />
                </p>
              )}
            </div>
          </li>
        ))}
        {items.length > LISTED && <li>And {items.length - LISTED} more.</li>}
      </ul>
    </Section>
  );
}

/** Without a script, the reader's time zone is not known. */
function utc(at: number): string {
  return `${new Date(at).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
}
