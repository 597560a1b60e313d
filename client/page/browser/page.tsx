/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useEffect, useMemo, useState } from 'preact/hooks';
import type { Boot } from '../data.ts';
import { Metric } from './charts/metric.tsx';
import { Timeline } from './charts/timeline.tsx';
import { PageContext, type PageServices } from './context.ts';
import { Figures } from './figures.tsx';
import { Header } from './header.tsx';
import { Iterations } from './iterations/table.tsx';
import { useLive } from './live.ts';
import { Memory } from './memory/memory.tsx';
import { Gauges } from './overview/gauges.tsx';
import { Hero } from './overview/hero.tsx';
import { Needs, StatusLists } from './overview/status-lists.tsx';
import { moment } from './text/format.ts';

export function Page({ boot }: { boot: Boot }): VNode {
  const { parts, lost } = useLive(boot);
  const { now, overview, history, memory, figures } = parts;
  const { archive } = boot;
  const [wanted, setWanted] = useState<{ n: number } | null>(null);
  const services = useMemo<PageServices>(() => ({ archive, show: (n) => setWanted({ n }) }), [archive]);
  useEffect(() => {
    document.title = `${overview.run} · ${now.status} · Ouroboros`;
  }, [overview.run, now.status]);

  // The clock changes every second, so memoize the long sections.
  const past = useMemo(
    () => (
      <>
        <Timeline history={history} judged={overview.judged} />
        <Iterations history={history} judged={overview.judged} wanted={wanted} />
        <Metric history={history} />
        {overview.judged && <Memory memory={memory} rows={history.rows} />}
      </>
    ),
    [history, memory, overview.judged, wanted],
  );

  return (
    <PageContext.Provider value={services}>
      <Header overview={overview} now={now} saved={archive !== null} lost={lost} />
      <main class={archive || lost ? '' : 'live'}>
        <Needs needs={overview.needs} />
        <Hero overview={overview} now={now} />
        <Gauges now={now} overview={overview} history={history} />
        <StatusLists overview={overview} memory={memory} />
        {past}
        <Figures figures={figures} />
      </main>
      <footer>
        {archive ? `Saved ${moment(now.at)}. ` : 'This page only reads the run. '}
        Times are in your time zone. {archive?.note}
      </footer>
    </PageContext.Provider>
  );
}
