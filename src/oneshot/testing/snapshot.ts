// Snapshots with no cluster behind them, for tests of the views.
import { Engine } from '../../engine/engine.ts';
import type { Bench } from '../../engine/testing/bench.ts';
import { parseRef } from '../../engine/testing/objects.ts';
import { namespaceOf } from '../../model/object-ref.ts';
import { type Forecast, forecast } from '../forecast.ts';
import type { Snapshot } from '../load.ts';

/** `rest` replaces any part, such as `namespace` or `gaps`. */
export function snapshotOf(engine: Engine, rest: Partial<Snapshot> = {}): Snapshot {
  const { namespace } = rest;
  return {
    engine,
    inputs: { policies: engine.config.policies.map(({ input }) => input), links: [] },
    clusters: { all: new Map(), gaps: [], mayBeMore: false },
    installed: { policies: new Map(), links: [], gaps: [] },
    leftOut: [],
    accounts: new Map(),
    kinds: new Map(),
    overlays: [],
    overlaid: new Map(),
    swept: true,
    gaps: [],
    namespace,
    countsAll: false,
    covers: ({ object }) => namespace === undefined || namespaceOf(object) === namespace,
    ...rest,
  };
}

/** A forecast of what a bench's store holds, which leaves the bench as it is. Pause the bench to have writes due. */
export function forecastOf(bench: Bench, rest: Partial<Snapshot> = {}): Promise<Forecast> {
  const engine = new Engine(bench.engine.config.settings);
  const inputs = { policies: bench.engine.config.policies.map(({ input }) => input), links: bench.links };
  engine.configure(inputs);
  for (const [ref, stored] of bench.store.objects)
    engine.upsert(engine.project(stored, engine.typeOf(stored, parseRef(ref).cluster)));
  return forecast(snapshotOf(engine, { inputs, ...rest }));
}
