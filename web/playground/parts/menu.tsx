// A button that opens a panel beneath it. The browser's popover handles Escape, focus and clicks outside.

import type { ComponentChildren } from 'preact';
import { useId, useRef } from 'preact/hooks';

const MARGIN = 8;

interface MenuProps {
  label: string;
  icon: ComponentChildren;
  children: ComponentChildren;
  isWide?: boolean;
  isDisabled?: boolean;
  /** Shows the label on a phone too. */
  keepsLabel?: boolean;
}

export function Menu({ label, icon, children, isWide, isDisabled, keepsLabel }: MenuProps) {
  const [id, panel] = [useId(), useRef<HTMLDivElement>(null)];
  const place = (button: HTMLElement) => {
    const { bottom, right } = button.getBoundingClientRect();
    panel.current?.style.setProperty('--top', `${bottom + 4}px`);
    panel.current?.style.setProperty('--right', `${Math.max(MARGIN, innerWidth - right)}px`);
  };
  const closeOnChoice = ({ target }: Event) => {
    if (target instanceof Element && target.closest('button')) panel.current?.hidePopover();
  };
  return (
    <>
      <button
        class="button quiet"
        popovertarget={id}
        disabled={isDisabled}
        onClick={(event) => place(event.currentTarget)}
      >
        {icon} <span class={keepsLabel ? undefined : 'roomy'}>{label}</span>
      </button>
      <div id={id} ref={panel} popover="auto" class={isWide ? 'menu wide' : 'menu'} onClick={closeOnChoice}>
        {children}
      </div>
    </>
  );
}
