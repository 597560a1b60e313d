/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useContext, useState } from 'preact/hooks';
import { formatSpan } from '../../../../core/text.ts';
import type { Now, TaskRow, Tasks } from '../../data.ts';
import { AddressContext } from '../address.ts';
import { PageContext } from '../context.ts';
import { mentions } from '../iterations/search.ts';
import { IterationLink, Link } from '../link.tsx';
import { Labelled } from '../marks.tsx';
import { Section } from '../section.tsx';

const FIRST = 30;
const MORE = 200;
const STATES = ['running', 'failed', 'blocked', 'queued', 'done'] as const;

/** A row for each of a backlog's tasks, the most urgent first. */
export function TaskTable({ tasks: { rows, counts }, now }: { tasks: Tasks; now: Now }): VNode | null {
  const { address, change } = useContext(AddressContext);
  const { printing } = useContext(PageContext);
  const [count, setCount] = useState(FIRST);
  if (!counts) return null;
  const { tasks: words = '', state: wanted } = address;
  const matching = rows.filter(
    (row) => (!wanted || row.state === wanted) && (!words || mentions(searchedText(row), words)),
  );
  const omitted = STATES.reduce((sum, state) => sum + counts[state], 0) - rows.length;
  const filters = (
    <div class="filters">
      {STATES.filter((state) => counts[state] > 0 || state === wanted).map((state) => (
        <button
          key={state}
          type="button"
          aria-pressed={state === wanted}
          onClick={() => change({ state: state === wanted ? null : state })}
        >
          {state} <span>{counts[state]}</span>
        </button>
      ))}
      <input
        type="search"
        placeholder="Search"
        aria-label="Search the tasks"
        value={words}
        onInput={({ currentTarget }) => change({ tasks: currentTarget.value }, words !== '')}
      />
    </div>
  );
  const isAll = count >= matching.length;
  return (
    <Section id="tasks" title="Tasks" aside={filters}>
      <p class="faint" aria-live="polite">
        {(words || wanted) && `${matching.length} of ${rows.length} match.`}
      </p>
      <ul class="tasks">
        {matching.slice(0, printing ? undefined : count).map((row) => (
          <li key={row.id}>
            <TaskState row={row} now={now} />
            <div>
              <Link to={{ task: row.id }}>{row.title}</Link>
              <TaskFacts row={row} />
            </div>
            <span class="faint">{spanOf(row, now)}</span>
          </li>
        ))}
      </ul>
      {matching.length > FIRST && (
        <button type="button" class="link more" onClick={() => setCount(isAll ? FIRST : count + MORE)}>
          {isAll ? 'Show fewer' : `Show more (${matching.length - count})`}
        </button>
      )}
      {omitted > 0 && <p class="absent">A snapshot leaves out {omitted} more.</p>}
    </Section>
  );
}

function searchedText({ id, title, state, detail, links }: TaskRow): string {
  return [id, title, state, detail, ...links.flatMap(({ label, words }) => [label, words])].join(' ');
}

/** `now` is the backlog's. A task is shown as running only while that is known to be so. */
export function TaskState({ row: { state, stage, needsYou }, now }: { row: TaskRow; now: Now }): VNode {
  const { archive, lost } = useContext(PageContext);
  if (state !== 'running') return <Labelled name={state} />;
  if (now.status === 'interrupted') return <Labelled name="broken" label="interrupted" />;
  if (needsYou) return <Labelled name="blocked" label="needs you" />;
  if (stage === 'paused' || stage === 'waiting') return <Labelled name="held" label={stage} />;
  return <Labelled name="running" label={archive || lost ? 'was running' : 'running'} />;
}

export function TaskFacts({ row: { id, state, detail, n, links } }: { row: TaskRow }): VNode {
  return (
    <p class="faint">
      <code>{id}</code>
      {detail && ` · ${detail}`}
      {state === 'done' && n !== null && [' · kept as ', <IterationLink key={n} n={n} task={null} />]}
      {links.map(({ label, url, words }) => [
        ' · ',
        url ? (
          <a key={url} href={url} target="_blank" rel="noopener noreferrer">
            {label}
          </a>
        ) : (
          label
        ),
        words && ` ${words}`,
      ])}
    </p>
  );
}

function spanOf({ state, startedAt, endedAt }: TaskRow, { at, status }: Now): string {
  const end = state === 'running' && status !== 'interrupted' ? at : endedAt;
  return startedAt === null || end === null ? '' : formatSpan(end - startedAt);
}
