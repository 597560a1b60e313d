/** @jsxImportSource preact */
import type { ComponentChildren, VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { formatCount, formatSpan, formatValue } from '../../../../core/text.ts';
import type { Detail, Row } from '../../data.ts';
import { Command } from '../command.tsx';
import { PageContext, useStored } from '../context.ts';
import { UndoButton } from '../control/buttons.tsx';
import { IterationDiff } from '../diff/files.tsx';
import { Link } from '../link.tsx';
import { Mark } from '../marks.tsx';
import { moment } from '../text/format.ts';
import { InlineText, Markdown } from '../text/markdown.tsx';
import { Placeholder, RecordText } from '../text/stored.tsx';

/** An iteration in full: what was said and run, the record, and the diff. */
export function IterationDetail({ row }: { row: Row }): VNode {
  const detail = useStored(`details/${row.n}`, ({ details }) => details[row.n], JSON.stringify(row));
  const known = detail && 'turns' in detail ? detail : null;
  const work = known?.work;
  return (
    <div class="panes">
      <div>
        {row.task && (
          <p class="pane">
            <Link to={{ task: row.task }}>Open the run of this task →</Link>
          </p>
        )}
        {row.deleted && <p class="absent">This work was kept on a branch that has since been deleted.</p>}
        {known ? (
          <Facts row={row} detail={known} />
        ) : (
          <Placeholder why={detail && 'missing' in detail ? detail : null} />
        )}
        {known?.undoes && !row.deleted && (
          <div class="buttons">
            <UndoButton n={row.n} did={row.did} undoes={known.undoes} />
          </div>
        )}
      </div>
      {row.record && (
        <Pane title={`Record ${row.record}${row.fold ? ` · fold ${row.fold}` : ''}`}>
          <RecordText id={row.record} />
        </Pane>
      )}
      {work && (
        <div class="wide">
          <Pane title={`Diff · ${work.commit.slice(0, 8)}`}>
            <IterationDiff key={work.commit} n={row.n} />
          </Pane>
        </div>
      )}
    </div>
  );
}

const CRITICS = { agent: 'The critic', rules: 'The rules critic', stand_in: 'The rules, standing in for the critic' };

function Facts({ row, detail: { critic, findings, restore, turns, checks } }: { row: Row; detail: Detail }): VNode {
  const { working } = useContext(PageContext);
  const unended = row.ended ? 'did not end' : working ? 'running' : 'had not ended when last seen';
  return (
    <>
      {critic?.reason && <MarkdownPane title={CRITICS[critic.by]} text={critic.reason} />}
      {findings.length > 0 && <MarkdownPane title="The loop found" text={findings.join('\n\n')} />}
      {critic?.question && <MarkdownPane title="The actor asked" text={critic.question} />}
      {critic?.decision && <MarkdownPane title="Decided for you" text={critic.decision} />}
      {critic?.reply && <MarkdownPane title="Told to the next actor" text={critic.reply} />}
      {restore && (
        <Pane title="To bring this work back">
          <Command text={restore} />
        </Pane>
      )}
      {checks.length > 0 && (
        <Pane title={row.metric === null ? 'Checks' : `Checks · metric ${formatValue(row.metric)}`}>
          {checks.map(({ name, status, output, control, flaky }, index) => (
            <div key={index}>
              <Mark name={status} /> <InlineText text={name} />
              {flaky && <span class="faint"> · flaked</span>}
              {!flaky && control && (
                <span class="faint">{control === 'passed' ? ' · passes' : ' · also fails'} without the change</span>
              )}
              {output && <pre>{output}</pre>}
            </div>
          ))}
        </Pane>
      )}
      <Pane title={`${turns.length > 0 ? 'Turns · from' : 'Started'} ${moment(row.startedAt)}`}>
        {turns.map(({ role, agent, ms, tokens, ending, detail }, index) => (
          <p key={index}>
            <i class={`swatch ${role}`} /> {role} on {agent}
            <span class="faint">
              {ending !== 'running' && ` · ${formatSpan(ms)}`}
              {tokens > 0 && ` · ${formatCount(tokens)} tokens`}
              {ending !== 'ok' && ` · ${ending === 'running' ? unended : ending}${detail && `: ${detail}`}`}
            </span>
          </p>
        ))}
      </Pane>
    </>
  );
}

function MarkdownPane({ title, text }: { title: string; text: string }): VNode {
  return (
    <Pane title={title}>
      <Markdown text={text} />
    </Pane>
  );
}

function Pane({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <div class="pane">
      <h3>{title}</h3>
      {children}
    </div>
  );
}
