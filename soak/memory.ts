// The replicas' memory in each period of the soak.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Replica } from './rig.ts';

export const periods = 10;
/** The least heap may grow by this share between the middle and the end of the run, and still count as flat. */
const mostGrowth = 0.1;

interface Sample {
  period: number;
  pid: number;
  leads: number;
  resident: number;
  heap: number;
  files: number;
}

export class Memory {
  readonly #replica: Replica;
  readonly #samples: Sample[] = [];

  constructor(replica: Replica) {
    this.#replica = replica;
  }

  /** With `collect`, the replica first collects its garbage, so that its heap holds only what is live. */
  async sample(period: number, collect: boolean) {
    const { process } = this.#replica;
    if (collect) await process.kill('SIGUSR2').then(() => sleep(200));
    const text = await process.metrics();
    const read = (series: string) => Number(new RegExp(`^${series} (.*)`, 'm').exec(text)?.[1]);
    this.#samples.push({
      period,
      pid: process.pid,
      leads: read('heirloom_leader'),
      resident: read('process_resident_memory_bytes'),
      heap: read('nodejs_heap_size_used_bytes'),
      files: read('process_open_fds'),
    });
  }

  static readonly head = ['leads', 'least heap, MiB', 'most resident, MiB', 'fewest open files'];

  cells(period: number) {
    const leads = this.#of('leads', period);
    if (leads.length === 0) return Memory.head.map(() => '');
    const restarted = new Set(this.#of('pid', period - 1, period)).size > 1;
    return [
      `${Math.round((100 * leads.filter(Boolean).length) / leads.length)}%${restarted ? ', restarted' : ''}`,
      (Math.min(...this.#of('heap', period)) / 2 ** 20).toFixed(1),
      (Math.max(...this.#of('resident', period)) / 2 ** 20).toFixed(0),
      Math.min(...this.#of('files', period)),
    ];
  }

  get isFlat() {
    const least = (first: number) => Math.min(...this.#of('heap', first, first + 1));
    return least(periods - 2) <= least(periods / 2 - 1) * (1 + mostGrowth);
  }

  #of(field: keyof Sample, ...wanted: number[]) {
    return this.#samples.filter(({ period }) => wanted.includes(period)).map((sample) => sample[field]);
  }
}
