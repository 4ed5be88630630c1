import { type Reads, unionOf, type Watch } from '../../engine/index.ts';
import type { Resource } from '../../kube/objects.ts';
import { type InformerOptions, KindInformer } from './kind-informer.ts';

export interface KindWatchOptions extends Pick<InformerOptions, 'client' | 'type' | 'sink' | 'clock' | 'watch'> {
  onChange(informer: KindInformer): void;
  /** Asks for another call of `align`. */
  wake(): void;
}

/** What only tenants have needed stays watched this long, so that editing a policy back and forth lists nothing again. */
export const lingerMs = 10 * 60_000;
/** A namespace whose own list has failed goes back to the informer of the whole cluster for this long. */
const retryMs = 30_000;

/** Whether an informer's objects have all that the cluster policies read. */
function hasRequired(informer: KindInformer | undefined): boolean {
  return informer?.state === 'synced' || (informer?.state === 'syncing' && !informer.blocking);
}

/**
 * The informers of one kind. One watches the whole cluster. Where a tenant's policy reads fields of its own choice, its
 * namespace gets a second informer, so that no other namespace's objects are read in full or listed again for it.
 */
export class KindWatch {
  readonly #options: KindWatchOptions;
  readonly #narrow = new Map<string, KindInformer>();
  /** These have stopped, and are kept so that their tenants wait and are told why. */
  readonly #failed = new Map<string, KindInformer>();
  #wide: KindInformer | undefined;
  #required: string | undefined;
  /** By namespace, with the empty name for the whole kind: when an informer that is no longer needed may end. */
  readonly #endsAt = new Map<string, number>();

  constructor(options: KindWatchOptions) {
    this.#options = options;
  }

  get informers(): KindInformer[] {
    return this.#wide ? [this.#wide, ...this.#narrow.values(), ...this.#failed.values()] : [];
  }

  informer(namespace: string): KindInformer | undefined {
    return this.#narrow.get(namespace) ?? this.#wide;
  }

  /** Starts and replaces informers as needed. Returns false if the kind need no longer be watched. */
  align(resource: Resource, watch: Watch | undefined): boolean {
    if (!watch) return this.#required === undefined && this.#lingers('');
    const { type } = this.#options;
    const before = this.#wide;
    const sameNeed = before?.resource.version === resource.version && watch.required === this.#required;
    // Tenants can only add to what is read everywhere, and they have few paths to add, so they cause few lists.
    const reads = sameNeed ? unionOf(type, [before.reads, watch.reads]) : watch.reads;
    const wide = this.#ensure(before, resource, reads, undefined);
    const blocks = (source: KindInformer | undefined): boolean =>
      watch.required !== undefined && !(sameNeed && hasRequired(source));
    if (wide !== before || !sameNeed) wide.blocking = blocks(before);
    this.#wide = wide;
    this.#required = watch.required;
    this.#endsAt.delete('');

    for (const [namespace, narrow] of this.#narrow) {
      const needed = watch.inNamespaces.has(namespace) || (wide === before && this.#lingers(namespace));
      if (needed && narrow.state !== 'failed') continue;
      wide.takeOver(narrow, namespace);
      narrow.close();
      for (const each of [this.#narrow, this.#endsAt]) each.delete(namespace);
      // If this list fails, the informer says so and lists again by itself.
      if (wide === before) wide.relist().catch(() => {});
      if (watch.inNamespaces.has(namespace)) this.#retryLater(namespace, narrow);
    }
    for (const [namespace, more] of watch.inNamespaces) {
      const known = this.#narrow.get(namespace);
      this.#endsAt.delete(namespace);
      // Letting a list end first keeps the objects up to date, however quickly the tenant edits.
      if (this.#failed.has(namespace) || (known?.state === 'syncing' && sameNeed)) continue;
      const narrow = this.#ensure(known, resource, unionOf(type, [reads, more]), namespace);
      if (!known) narrow.takeOver(wide, namespace);
      if (narrow !== known || !sameNeed) narrow.blocking = blocks(known ?? before);
      this.#narrow.set(namespace, narrow);
    }
    return true;
  }

  close(): void {
    for (const informer of this.informers) informer.close();
  }

  #retryLater(namespace: string, failed: KindInformer): void {
    this.#failed.set(namespace, failed);
    this.#options.clock.after(retryMs, () => {
      this.#failed.delete(namespace);
      this.#options.wake();
    });
  }

  #lingers(namespace: string): boolean {
    const { clock, wake } = this.#options;
    if (!this.#endsAt.has(namespace)) {
      this.#endsAt.set(namespace, clock.now() + lingerMs);
      // A timer can fire a little early.
      clock.after(lingerMs + 10, wake);
    }
    return clock.now() < (this.#endsAt.get(namespace) ?? 0);
  }

  #ensure(before: KindInformer | undefined, resource: Resource, reads: Reads, namespace?: string): KindInformer {
    if (before?.reads.signature === reads.signature && before.resource.version === resource.version) return before;
    const skips = (name: string): boolean => namespace === undefined && this.#narrow.has(name);
    const onChange = (): void => this.#options.onChange(informer);
    const informer: KindInformer = new KindInformer(
      { ...this.#options, resource, reads, namespace, skips, onChange },
      before,
    );
    return informer;
  }
}
