/** @jsxImportSource preact */
import type { VNode } from 'preact';
import type { Figure } from '../data.ts';
import { Section } from './section.tsx';

export function Figures({ figures }: { figures: Figure[] }): VNode | null {
  if (figures.length === 0) return null;
  return (
    <Section id="figures" title="Figures">
      <div class="figures">
        {figures.map((figure) => (
          <figure key={figure.path}>
            {'url' in figure ? (
              <img src={figure.url} alt={figure.caption || figure.path} />
            ) : (
              <p class="absent">Not shown. {figure.missing}</p>
            )}
            <figcaption>
              {figure.caption} <code>{figure.path}</code>
            </figcaption>
          </figure>
        ))}
      </div>
    </Section>
  );
}
