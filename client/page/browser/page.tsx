/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useContext, useEffect, useMemo, useRef } from 'preact/hooks';
import type { Archive, Parts } from '../data.ts';
import { AddressContext, targetsOf } from './address.ts';
import { Metric } from './charts/metric.tsx';
import { Timeline } from './charts/timeline.tsx';
import { PageContext, type PageServices } from './context.ts';
import { Control } from './control/control.tsx';
import { ChangeView } from './diff/change.tsx';
import { Figures } from './figures.tsx';
import { Header } from './header.tsx';
import { Iterations } from './iterations/table.tsx';
import { Memory } from './memory/memory.tsx';
import { Gauges } from './overview/gauges.tsx';
import { Hero } from './overview/hero.tsx';
import { Needs, StatusLists } from './overview/status-lists.tsx';
import { useSteadyScroll } from './steady-scroll.ts';
import { TaskTable } from './tasks/table.tsx';
import { moment } from './text/format.ts';
import { isInAddress } from './tokens.ts';

export interface PageProps {
  parts: Parts;
  lost: string | null;
  archive: Archive | null;
  task?: string;
  /** `offered`: the server takes actions. `token`: this browser may ask for them. */
  control: { offered: boolean; token: string | null; hidden?: boolean };
  printing: boolean;
  /** Shown above the run, and in its place. */
  heading?: VNode;
  instead?: VNode;
}

/** One run's page. */
export function Page({ parts, lost, archive, task, control, printing, heading, instead }: PageProps): VNode {
  const { now, overview, history, tasks, memory, figures } = parts;
  const { address } = useContext(AddressContext);
  const { folder, judged, backlog } = overview;
  const working = !archive && !lost && now.status === 'running';
  const services = useMemo<PageServices>(() => {
    const records = new Set('records' in memory ? memory.records.map(({ id }) => id) : []);
    return { archive, task, records, folder, working, lost: lost !== null, printing };
  }, [archive, task, memory, folder, working, lost, printing]);
  const state = lost ? 'out of date' : archive && now.status !== 'stopped' ? `saved while ${now.status}` : now.status;
  const title = `${overview.needs.length > 0 && !lost ? 'Needs you · ' : ''}${task ?? overview.run} · ${state} · Ouroboros`;
  useEffect(() => {
    document.title = title;
  }, [title]);
  useArrival();
  useSteadyScroll(parts);

  // The clock changes every second, so memoize the long sections.
  const past = useMemo(
    () => (
      <>
        {!backlog && <Timeline history={history} judged={judged} />}
        <Iterations history={history} memory={memory} judged={judged} backlog={backlog} />
        <Metric history={history} />
        {judged && <Memory memory={memory} rows={history.rows} />}
      </>
    ),
    [history, memory, judged, backlog],
  );

  return (
    <PageContext.Provider value={services}>
      <Header overview={overview} now={now} saved={archive !== null} lost={lost} />
      <Control token={control.token} hidden={control.hidden}>
        <main class={lost ? 'stale' : working ? 'live' : ''}>
          {heading}
          {instead ? (
            instead
          ) : address.change !== undefined ? (
            <ChangeView history={history} />
          ) : (
            <>
              <Needs needs={overview.needs} />
              <Hero overview={overview} now={now} />
              <Gauges now={now} overview={overview} history={history} tasks={tasks} />
              <TaskTable tasks={tasks} now={now} />
              <StatusLists overview={overview} memory={memory} />
              {past}
              <Figures figures={figures} />
            </>
          )}
        </main>
      </Control>
      <footer>
        {archive ? `Saved ${moment(now.at)}.` : printing ? `As of ${moment(now.at)}.` : powersOf(control)} Times are in
        your time zone. {archive?.note}
      </footer>
    </PageContext.Provider>
  );
}

function powersOf({ offered, token }: PageProps['control']): string {
  if (token) {
    const link = isInAddress(token) ? 'can too' : 'only reads it';
    return `This browser can act on the run. A link copied from the address bar ${link}.`;
  }
  const how = offered
    ? 'open the URL that "ouroboros view --control" printed'
    : 'start it with "ouroboros view --control"';
  return `This page only reads the run. For buttons, ${how}.`;
}

/** Scrolls to what the address names, and puts the keyboard there. */
function useArrival(): void {
  const { address, visit } = useContext(AddressContext);
  const view = address.change === undefined ? 'run' : 'change';
  const shown = useRef<string | null>(null);
  useEffect(() => {
    const target = targetsOf(address)
      .map((id) => document.getElementById(id))
      .find(Boolean);
    const isNewView = visit > 0 && shown.current !== view;
    shown.current = view;
    (target ?? (isNewView ? document.querySelector('h1') : null))?.focus({ preventScroll: true });
    if (target) target.scrollIntoView({ block: 'start' });
    else if (isNewView) scrollTo(0, 0);
  }, [visit]);
}
