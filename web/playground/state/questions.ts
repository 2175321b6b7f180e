// Asking the visitor before something is erased.

import { signal } from '@preact/signals';

export interface Question {
  title: string;
  text: string;
  /** The label of the button that agrees. */
  action: string;
}

export const question = signal<(Question & { answer: (agrees: boolean) => void }) | undefined>(undefined);

export function ask(asked: Question): Promise<boolean> {
  question.value?.answer(false);
  return new Promise((resolve) => {
    const answer = (agrees: boolean) => {
      question.value = undefined;
      resolve(agrees);
    };
    question.value = { ...asked, answer };
  });
}
