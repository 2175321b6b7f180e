// Modal dialogs. The browser's own element handles Escape and focus.

import type { ComponentChildren } from 'preact';
import { useId, useLayoutEffect, useRef } from 'preact/hooks';

import { question } from '../state/questions.js';

interface DialogProps {
  title: string;
  class?: string;
  onCancel: () => void;
  children: ComponentChildren;
}

export function Dialog({ title, class: className, onCancel, children }: DialogProps) {
  const id = useId();
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    // Closing gives the focus back, which removing alone does not.
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={ref} class={className} aria-labelledby={id} onCancel={onCancel}>
      <h2 id={id}>{title}</h2>
      {children}
    </dialog>
  );
}

export function QuestionDialog() {
  if (!question.value) return null;
  const { title, text, action, answer } = question.value;
  return (
    <Dialog key={title} title={title} onCancel={() => answer(false)}>
      <p>{text}</p>
      <footer>
        <button class="button" onClick={() => answer(false)}>
          Cancel
        </button>
        <button class="button primary danger" onClick={() => answer(true)}>
          {action}
        </button>
      </footer>
    </Dialog>
  );
}
