// Copying text, and saying whether it worked.

import { notify } from '../state/tasks.js';

export async function copy(text: string, confirmation: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    notify(confirmation);
  } catch (thrown) {
    notify('Copying failed', thrown);
  }
}
