// Dragging a handle with a mouse, a pen or a finger.

/** Reports how far the pointer has come from where it went down, until it is lifted. */
export function drag(down: PointerEvent, onMove: (x: number, y: number) => void): void {
  const [handle, lifted] = [down.currentTarget as HTMLElement, new AbortController()];
  const move = (event: PointerEvent) => onMove(event.clientX - down.clientX, event.clientY - down.clientY);
  down.preventDefault();
  handle.setPointerCapture(down.pointerId);
  handle.addEventListener('pointermove', move, lifted);
  handle.addEventListener('lostpointercapture', () => lifted.abort(), lifted);
}

export const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));
