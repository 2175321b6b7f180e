// The statement's syntax tree.

import { ChevronRight } from 'lucide-preact';

import { useExplain } from '../parts/hooks.js';
import { Failure } from '../parts/placeholder.js';
import { type Branch, outline } from './outline.js';

interface SyntaxNode {
  kind: string;
  text: string;
  alias?: string;
}

function readNode(line: string): SyntaxNode {
  const [, kind, text, alias] = /^(\S+) ?(.*?)(?: ?\(alias (.*?)\))?(?: ?\(children \d+\))?$/.exec(line) ?? [
    '',
    line,
    '',
  ];
  return { kind, text, alias };
}

function Label({ kind, text, alias }: SyntaxNode) {
  return (
    <span class="syntax-node" data-kind={kind}>
      {kind} {text && <code>{text}</code>} {alias && <em>as {alias}</em>}
    </span>
  );
}

/** A run of only children shares a line, which halves the tree's height. */
function Subtree({ branch }: { branch: Branch<SyntaxNode> }) {
  let last = branch;
  const chain = [last.item];
  while (last.children.length === 1) chain.push((last = last.children[0]).item);
  const labels = chain.map((node, index) => <Label key={index} {...node} />);
  if (last.children.length === 0) return <div class="syntax-leaf">{labels}</div>;
  return (
    <details open>
      <summary>
        <ChevronRight />
        {labels}
      </summary>
      <div class="syntax-children">
        {last.children.map((child, index) => (
          <Subtree key={index} branch={child} />
        ))}
      </div>
    </details>
  );
}

export function Syntax({ statement }: { statement: string }) {
  const lines = useExplain('AST', statement);
  if (lines instanceof Error) return <Failure error={lines} />;
  return (
    <>
      <p class="view-bar caption">
        The parser turns the text into a tree. Operators become calls, and no name is looked up yet.
      </p>
      <div class="syntax">
        {lines && outline(lines, readNode).map((root, index) => <Subtree key={index} branch={root} />)}
      </div>
    </>
  );
}
