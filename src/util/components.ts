interface Frame<T> {
  readonly item: T;
  readonly order: number;
  readonly needs: readonly T[];
  next: number;
  lowest: number;
  placed: boolean;
}

/** The strongly connected components of all that `roots` need, each after those it needs. */
export function components<T>(roots: Iterable<T>, needsOf: (item: T) => readonly T[]): T[][] {
  return [...findComponents(roots, needsOf)].filter((members) => members !== undefined);
}

/**
 * Gives each component as soon as it is known, and `undefined` after each step in between, so that the caller can pause.
 * This is Tarjan's algorithm with its own stack, so a chain of any depth fits.
 */
export function* findComponents<T>(roots: Iterable<T>, needsOf: (item: T) => readonly T[]): Iterable<T[] | undefined> {
  const frames = new Map<T, Frame<T>>();
  const unplaced: Frame<T>[] = [];
  const path: Frame<T>[] = [];

  const enter = (item: T): void => {
    const frame = { item, order: frames.size, needs: needsOf(item), next: 0, lowest: frames.size, placed: false };
    frames.set(item, frame);
    unplaced.push(frame);
    path.push(frame);
  };

  for (const root of roots) {
    if (!frames.has(root)) enter(root);
    for (let frame = path.at(-1); frame; frame = path.at(-1)) {
      if (frame.next < frame.needs.length) {
        const need = frame.needs[frame.next++] as T;
        const seen = frames.get(need);
        if (!seen) yield void enter(need);
        else if (!seen.placed) frame.lowest = Math.min(frame.lowest, seen.order);
        continue;
      }
      path.pop();
      const caller = path.at(-1);
      if (caller) caller.lowest = Math.min(caller.lowest, frame.lowest);
      if (frame.lowest !== frame.order) continue;
      const members = unplaced.splice(unplaced.lastIndexOf(frame));
      for (const member of members) member.placed = true;
      yield members.map((member) => member.item);
    }
  }
}
