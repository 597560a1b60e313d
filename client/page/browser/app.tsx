/** @jsxImportSource preact */
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Boot } from '../data.ts';
import { AddressContext, useNavigation } from './address.ts';
import { useLive } from './live.ts';
import { Page } from './page.tsx';
import { TaskPage } from './tasks/task-page.tsx';

export function App({ boot, controlToken }: { boot: Boot; controlToken: string | null }): VNode {
  const navigation = useNavigation();
  const printing = usePrinting();
  const { parts, lost } = useLive(boot, !boot.archive, undefined);
  const control = { offered: boot.access?.control ?? false, token: controlToken };
  const page = { parts: parts ?? boot.parts, lost, archive: boot.archive, control, printing };
  const { task } = navigation.address;
  return (
    <AddressContext.Provider value={navigation}>
      {task ? <TaskPage key={task} id={task} {...page} /> : <Page {...page} />}
    </AddressContext.Provider>
  );
}

function usePrinting(): boolean {
  const [printing, setPrinting] = useState(() => matchMedia('print').matches);
  useEffect(() => {
    addEventListener('beforeprint', () => setPrinting(true));
    addEventListener('afterprint', () => setPrinting(false));
    matchMedia('print').addEventListener('change', ({ matches }) => setPrinting(matches));
  }, []);
  return printing;
}
