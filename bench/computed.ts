// Two derive rules and a table of 5,000 rows, against an inherit that writes as many keys. The engine alone, in memory.
import '../src/engine/eager.ts';
import { count, median, percentile, rounds, table } from './support/figures.ts';
import { engineWith, stored, through } from './support/memory.ts';
import { configMap, policy } from './support/objects.ts';
import { evaluate, inChild, population } from './support/population.ts';

const objects = 100_000;
const rows = 5000;

interface Figures {
  readonly seconds: number;
  readonly peakMiB: number;
  readonly newObjectMs: number;
  readonly evaluatedByRow: number;
}

const rules = {
  inherit: [{ inherit: { labels: ['team', 'cost-center', 'tier'] } }],
  derive: [
    { inherit: { labels: ['team'] } },
    { derive: { labels: { budget: 'tables.teams[labels.team].cost_center' } } },
    { derive: { labels: { group: "'g-' + labels.team" } } },
  ],
};

function measure(name: keyof typeof rules): Figures {
  const tables =
    name === 'derive' ? [{ name: 'teams', configMap: { namespace: 'finance', name: 'teams' } }] : undefined;
  const engine = engineWith([policy('p', { from: [{ kind: 'Namespace' }], through, tables, rules: rules[name] })]);
  const inputs = engine.config.policies.map(({ input }) => input);
  const loadTable = (first: string): void => {
    const lines = Array.from({ length: rows }, (_, index) => `t${index},${index === 0 ? first : index}`);
    const teams = { data: { 'teams.csv': ['team,cost_center', ...lines].join('\n') } };
    engine.configure({
      policies: inputs.map((input) => ({ ...input, tables: new Map([['teams', teams]]) })),
      links: [],
    });
  };
  const start = performance.now();
  if (tables) loadTable('before');
  const seconds = (performance.now() - start + evaluate(engine, population(objects), objects)) / 1000;
  const peakMiB = process.resourceUsage().maxRSS / 1024;
  if (tables) loadTable('after');
  const evaluatedByRow = [...engine.changed()].length;
  const times = Array.from({ length: 5000 }, (_, index) =>
    evaluate(engine, [stored(configMap(`ns-${index % 1000}`, `new-${index}`))], 1),
  );
  return { seconds, peakMiB, evaluatedByRow, newObjectMs: percentile(times, 0.99) };
}

export default function run(): void {
  const child = process.env.BENCH_COMPUTED_CHILD as keyof typeof rules | undefined;
  if (child) {
    console.log(JSON.stringify(measure(child)));
    return;
  }
  const results = new Map(Object.keys(rules).map((name): [string, Figures[]] => [name, []]));
  for (let round = 0; round < rounds; round++)
    for (const [name, figures] of results) figures.push(inChild('computed', { BENCH_COMPUTED_CHILD: name }));
  const row = table(
    'Rules',
    'Cold evaluation',
    'Peak RSS',
    'A new object, 99th percentile',
    'Evaluated when one row changes',
  );
  for (const [name, figures] of results) {
    const of = (figure: keyof Figures): number => median(figures.map((each) => each[figure]));
    const byRow = name === 'derive' ? count(of('evaluatedByRow')) : '';
    row(
      name,
      `${of('seconds').toFixed(1)} s`,
      `${of('peakMiB').toFixed(0)} MiB`,
      `${of('newObjectMs').toFixed(2)} ms`,
      byRow,
    );
  }
}
