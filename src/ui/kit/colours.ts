/** The theme's colours, as values that Plot and inline styles accept. They follow light and dark with no redraw. */
export const COLOURS = {
  refused: 'var(--refused)',
  answered: 'var(--answered)',
  injected: 'var(--injected)',
  control: 'var(--control)',
  published: 'var(--published)',
  /** A series that belongs to no class. */
  ink: 'var(--ink)',
  muted: 'var(--muted)',
  rule: 'var(--rule-strong)',
  paper: 'var(--paper)',
} as const;

/** `colour` at a strength from 0 (the page) to 1. */
export function tint(colour: string, strength: number): string {
  return `color-mix(in srgb, ${colour} ${Math.round(100 * Math.min(1, Math.max(0, strength)))}%, var(--paper))`;
}

/** From `answered` at 0, through the page at 0.5, to `refused` at 1: a colour scale's `interpolate`. */
export function diverging(t: number): string {
  return tint(t < 0.5 ? COLOURS.answered : COLOURS.refused, Math.abs(2 * t - 1));
}
