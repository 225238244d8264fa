/** Runs steps side by side, and tells of them as if they ran one after another. */

export interface Step<Event> {
  id: string;
  /** Steps that must end first. One that is not in the list counts as ended. */
  needs: readonly string[];
  /** It waits for every earlier step, and every later one waits for it. */
  alone: boolean;
  run(onEvent: (event: Event) => void, signal: AbortSignal): Promise<void>;
}

interface StepOptions<Event> {
  atOnce: number;
  signal?: AbortSignal;
  onEvent?(event: Event): void;
  /** Of such events in a row, only the last is held. */
  isPassing?(event: Event): boolean;
}

/**
 * `steps` come after their needs. The events of one that runs ahead are held until those before it have ended. If a step
 * throws, the others are cancelled; the events of those that had ended are still told.
 */
export async function runSteps<Event>(
  steps: readonly Step<Event>[],
  { atOnce, signal, onEvent, isPassing }: StepOptions<Event>,
): Promise<void> {
  const stop = new AbortController();
  const stopped = signal ? AbortSignal.any([signal, stop.signal]) : stop.signal;
  const unfinished = new Set(steps);
  const running = new Map<Step<Event>, Promise<void>>();
  /** In order. The first is the step that is being told of. */
  const held = new Map(steps.map((step): [Step<Event>, Event[]] => [step, []]));

  function tell(): void {
    for (const [step, events] of held) {
      for (const event of events.splice(0)) onEvent?.(event);
      if (unfinished.has(step)) return;
      held.delete(step);
    }
  }

  function start(step: Step<Event>): void {
    function hear(event: Event): void {
      const events = held.get(step) ?? [];
      if (events.length > 0 && [events[events.length - 1], event].every((each) => isPassing?.(each))) events.pop();
      events.push(event);
      tell();
    }
    running.set(
      step,
      step.run(hear, stopped).then(() => {
        running.delete(step);
        unfinished.delete(step);
      }),
    );
  }

  try {
    while (unfinished.size > 0) {
      stopped.throwIfAborted();
      const earlier = new Set<string>();
      for (const step of unfinished) {
        if (running.size === atOnce || (step.alone && earlier.size > 0)) break;
        if (!running.has(step) && !step.needs.some((id) => earlier.has(id))) start(step);
        if (step.alone) break;
        earlier.add(step.id);
      }
      await Promise.race(running.values());
      tell();
    }
  } catch (error) {
    stop.abort(error);
    await Promise.allSettled(running.values());
    for (const step of unfinished) held.delete(step);
    tell();
    throw error;
  }
}
