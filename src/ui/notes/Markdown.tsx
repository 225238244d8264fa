import { lazy, type ReactNode, Suspense } from 'react';
import ReactMarkdown, { type Components, type ExtraProps } from 'react-markdown';

const MonitorDiagram = lazy(() => import('./MonitorDiagram.tsx'));

/** The body of a fenced block whose language is `diagram`. */
function diagramName(block: ExtraProps['node']): string | undefined {
  const code = block?.children[0];
  if (code?.type !== 'element' || !String(code.properties.className).includes('language-diagram')) return undefined;
  return code.children[0]?.type === 'text' ? code.children[0].value.trim() : undefined;
}

const COMPONENTS: Components = {
  // The notebook's title is the page's only first-level heading.
  h1: 'h2',
  a: ({ href, children }) => (
    <a href={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  ),
  // Loading an image would tell its host who opened the notebook.
  img: ({ alt }) => <span className="muted">[image: {alt}]</span>,
  pre: ({ node, children }) =>
    diagramName(node) === 'monitor' ? (
      <Suspense>
        <MonitorDiagram />
      </Suspense>
    ) : (
      <pre>{children}</pre>
    ),
};

/** HTML in the text stays text. */
export function Markdown({ text }: { text: string }): ReactNode {
  return (
    <div className="prose">
      <ReactMarkdown components={COMPONENTS}>{text}</ReactMarkdown>
    </div>
  );
}
