// Progress bars and notices, in a corner of the page.

import { X } from 'lucide-preact';

import { dismiss, notices, type Task, tasks } from '../state/tasks.js';

function TaskToast({ task }: { task: Task }) {
  const { share, detail } = task.progress.value;
  return (
    <div class="toast">
      <strong class="one-line">{task.title}</strong>
      <small>{detail}</small>
      <button class="icon-button" aria-label={`Cancel: ${task.title}`} onClick={() => task.stop.abort()}>
        <X />
      </button>
      {share === undefined ? (
        <progress key="open" aria-label={task.title} />
      ) : (
        <progress aria-label={task.title} value={share} />
      )}
    </div>
  );
}

export function Toasts() {
  return (
    <div class="toasts">
      {tasks.value.map((task) => (
        <TaskToast key={task} task={task} />
      ))}
      <div aria-live="polite">
        {notices.value.map((notice) => (
          <div key={notice} class={notice.problem ? 'toast problem' : 'toast'}>
            <strong>{notice.title}</strong>
            <button class="icon-button" aria-label="Dismiss" onClick={() => dismiss(notice)}>
              <X />
            </button>
            {(notice.problem ?? notice.details) && <p>{notice.problem ?? notice.details}</p>}
          </div>
        ))}
      </div>
    </div>
  );
}
