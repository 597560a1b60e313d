/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { clip } from '../../../../core/text.ts';
import type { Item, Overview, Parts } from '../../data.ts';
import { IterationLink, Mark } from '../marks.tsx';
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
  const { criteria, decisions, judged } = overview;
  const problems = [...problemClaims(overview, memory), ...overview.problems];
  if (!judged && problems.length + decisions.length === 0) return null;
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
      {judged && (
        <Section id="criteria" title="Done criteria">
          <List entries={criterionItems} first={8} empty="The charter has none: this run is open-ended." />
        </Section>
      )}
      <Section id="problems" title="Open problems">
        <List
          entries={problems}
          first={3}
          empty={overview.needs.length > 0 ? 'Only what needs you, above.' : 'Nothing is in the way.'}
        />
      </Section>
      {(judged || decisions.length > 0) && (
        <Section id="decisions" title="Decided for you">
          <List entries={decisions} first={2} empty="Nothing has needed deciding." />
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
      .map(({ title, current }) => ({ title, text: clip(current.replace(/\s*\[rec:[^\]]*\]/g, ''), 240), mark })),
  );
}

function List({ entries, first, empty }: { entries: Item[]; first: number; empty?: string }): VNode {
  const [all, setAll] = useState(false);
  if (entries.length === 0) return <p class="faint">{empty}</p>;
  return (
    <>
      <ul class="entries">
        {entries.slice(0, all ? undefined : first).map(({ title, text, command, until, n, mark }, index) => (
          <li key={`${n ?? index} ${title}`}>
            {mark && <Mark name={mark} />}
            <div>
              <p>
                <InlineText text={title} />
              </p>
              {text && (
                <p class="faint">
                  <InlineText text={text} />
                </p>
              )}
              {until && <p class="faint">Until {moment(until)}</p>}
              {command && <code class="command">{command}</code>}
            </div>
            {n ? <IterationLink n={n} /> : null}
          </li>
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
