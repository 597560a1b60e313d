/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useContext, useState } from 'preact/hooks';
import { clip } from '../../../../core/text.ts';
import type { Item, Overview, Parts } from '../../data.ts';
import { Command } from '../command.tsx';
import { PageContext } from '../context.ts';
import { OverruleButton } from '../control/buttons.tsx';
import { IterationLink, Link } from '../link.tsx';
import { Mark } from '../marks.tsx';
import { Section } from '../section.tsx';
import { moment } from '../text/format.ts';
import { InlineText } from '../text/markdown.tsx';

export function Needs({ needs }: Pick<Overview, 'needs'>): VNode | null {
  if (needs.length === 0) return null;
  return (
    <Section id="needs" title="Needs you">
      <List entries={needs} first={3} />
    </Section>
  );
}

/** The criteria, open problems, and decisions made for the user. */
export function StatusLists({ overview, memory }: Pick<Parts, 'overview' | 'memory'>): VNode | null {
  const { criteria, jobs, decisions, steering, notes, judged } = overview;
  const problems = [...problemClaims(overview, memory), ...overview.problems];
  if (!judged && problems.length + jobs.length + steering.length + notes.length === 0) return null;
  const criterionItems = criteria.map(({ text, met, metIn, evidence, checked }): Item => {
    const otherwise = met ? 'Met from the start.' : checked ? 'Its check has yet to pass.' : '';
    return {
      title: text,
      text: evidence || (metIn ? '' : otherwise),
      n: metIn ?? undefined,
      mark: met ? 'met' : 'open',
    };
  });
  return (
    <div class="standing">
      {judged && !overview.backlog && (
        <Section id="criteria" title="Done criteria">
          <List entries={criterionItems} first={8} empty="The charter has none: this run is open-ended." />
        </Section>
      )}
      <Section id="problems" title="Open problems">
        <List
          entries={problems}
          first={3}
          empty={overview.needs.length > 0 ? 'Only what needs you, above.' : 'None is known.'}
        />
      </Section>
      {judged && (
        <Section id="decisions" title="Decided for you">
          <List
            entries={decisions}
            first={2}
            empty="Nothing has needed deciding."
            action={(item) =>
              item.task ? <p class="faint">In the task {item.task}</p> : <OverruleButton decision={item} />
            }
          />
        </Section>
      )}
      {jobs.length > 0 && (
        <Section id="jobs" title="Jobs">
          <List entries={jobs} first={4} />
        </Section>
      )}
      {steering.length > 0 && (
        <Section id="steering" title="Your steering">
          <List entries={steering} first={3} />
        </Section>
      )}
      {notes.length > 0 && (
        <Section id="notes" title="Along the way">
          <List entries={notes} first={2} />
        </Section>
      )}
    </div>
  );
}

/** The frontier, worst first, without the open criteria, which have their own list. */
function problemClaims({ criteria }: Overview, memory: Parts['memory']): Item[] {
  if ('missing' in memory) return [];
  return (['broken', 'blocked', 'open'] as const).flatMap((mark) =>
    memory.claims
      .filter(({ id, status }) => status === mark && (mark !== 'open' || !criteria.some((known) => known.id === id)))
      .map(({ id, title, current }) => ({
        claim: id,
        title,
        text: clip(current.replace(/\s*\[rec:[^\]]*\]/g, ''), 240),
        mark,
      })),
  );
}

interface ListProps {
  entries: Item[];
  first: number;
  empty?: string;
  action?(item: Item): VNode;
}

function List({ entries, first, empty, action }: ListProps): VNode {
  const [all, setAll] = useState(false);
  const { printing } = useContext(PageContext);
  if (entries.length === 0) return <p class="faint">{empty}</p>;
  return (
    <>
      <ul class="entries">
        {entries.slice(0, all || printing ? undefined : first).map((item, index) => (
          <Entry
            key={`${item.n ?? index} ${item.mark === 'running' ? item.command : item.title}`}
            item={item}
            action={action}
          />
        ))}
      </ul>
      {entries.length > first && (
        <button type="button" class="link more" aria-expanded={all} onClick={() => setAll(!all)}>
          {all ? 'Show fewer' : `Show all ${entries.length}`}
        </button>
      )}
    </>
  );
}

function Entry({ item, action }: { item: Item } & Pick<ListProps, 'action'>): VNode {
  const { title, text, output, command, until, n, claim, task, mark } = item;
  return (
    <li>
      {mark && <Mark name={mark} />}
      <div>
        <p>
          {claim ? (
            <Link to={{ claim }} class="title">
              {title}
            </Link>
          ) : (
            <InlineText text={title} />
          )}
        </p>
        {text && (
          <p class="faint">
            <InlineText text={text} />
          </p>
        )}
        {output && (
          <details>
            <summary class="faint">The end of its log</summary>
            <pre>{output}</pre>
          </details>
        )}
        {until && <p class="faint">Until {moment(until)}</p>}
        {command && <Command text={command} />}
        {action?.(item)}
      </div>
      {n ? <IterationLink n={n} task={task} /> : null}
    </li>
  );
}
