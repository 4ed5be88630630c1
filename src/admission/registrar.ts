import { clusterPolicies } from '../cluster/resources.ts';
import {
  admissionManager,
  configurationAnnotations,
  configurationName,
  mutatingConfigurations,
  probeLabel,
  validatingConfigurations,
} from '../cluster/webhook-names.ts';
import { certificatesIn } from '../kube/authorities.ts';
import { ApiError } from '../kube/errors.ts';
import type { KubeObject } from '../kube/objects.ts';
import type { Clock } from '../util/clock.ts';
import { child } from '../util/json.ts';
import { backOff } from '../util/retry.ts';
import { probeAnswer } from './handlers.ts';
import { type Mirror, type MirrorOptions, mirror } from './mirror.ts';
import { isRegistered, labelsExcludedBy } from './selectors.ts';
import { probeName, type Registration, type Side, type Webhook } from './webhooks.ts';

/** The validating side comes first, so that no key is handed down at admission before its lock is there. */
const sides = ['validating', 'mutating'] as const;
/** Ample for a change to reach every API server. */
const spreadMs = 3000;
const longestBackOffMs = 300_000;
const probeTimeoutMs = 10_000;

/** The last write to one configuration. `repairs` counts how often in a row the same revision had to be written again. */
interface Written {
  readonly revision: string;
  readonly at: number;
  readonly repairs: number;
}

function rivalOn(configuration: KubeObject | undefined): string {
  const rivals = (configuration?.metadata.managedFields ?? [])
    .filter((entry) => child(child(entry, 'fieldsV1'), 'f:webhooks') !== undefined)
    .map((entry) => child(entry, 'manager'))
    .filter((manager) => manager !== admissionManager);
  return rivals.join(' or ') || 'another writer';
}

/** Whether a probe's error says that the API server tried to call Heirloom, and could not. */
export function isFailedCall(error: unknown): boolean {
  return error instanceof ApiError && error.message.includes(`failed calling webhook "${probeName}"`);
}

/** Keeps the two webhook configurations as they should be, and finds out whether the API server follows them. */
export class Registrar {
  readonly #options: MirrorOptions & { clock: Clock; mayCreate: boolean };
  readonly #mirrors: Readonly<Record<Side, Mirror>>;
  readonly #written = new Map<Side, Written>();
  #exclusions = '';
  /** Since when every registered webhook has had each authority. */
  #trustedSince = new Map<string, number>();

  constructor(options: MirrorOptions & { clock: Clock; mayCreate: boolean }) {
    this.#options = options;
    const name = { name: configurationName };
    const onChange = (): void => {
      this.#noteTrust();
      this.#noteExclusions();
      options.onChange();
    };
    this.#mirrors = {
      mutating: mirror(mutatingConfigurations, name, { ...options, onChange }),
      validating: mirror(validatingConfigurations, name, { ...options, onChange }),
    };
  }

  get synced(): boolean {
    return sides.every((side) => this.#mirrors[side].synced);
  }

  get failure(): string {
    return (this.#mirrors.validating.error ?? this.#mirrors.mutating.error)?.message ?? '';
  }

  /** What the webhooks trust now, in base64. The validating side always has a webhook for an injector to fill. */
  get registeredBundle(): string | undefined {
    return sides.flatMap((side) => this.#webhooks(side)).find(({ clientConfig }) => clientConfig.caBundle)?.clientConfig
      .caBundle;
  }

  /** Whether a leader has left the webhooks that fail open out. Otherwise the validating side always has some. */
  get isReduced(): boolean {
    const webhooks = this.#webhooks('validating');
    return webhooks.length > 0 && webhooks.every(({ failurePolicy }) => failurePolicy === 'Fail');
  }

  isTrusted(authorities: string): boolean {
    const settled = this.#options.clock.now() - spreadMs;
    return certificatesIn(authorities).every((each) => (this.#trustedSince.get(each) ?? Infinity) <= settled);
  }

  has(registration: Registration): boolean {
    return sides.every((side) => this.#has(side, registration));
  }

  /** Throws while it is backing off from another writer. */
  async write(registration: Registration): Promise<void> {
    const { client, clock, signal, mayCreate } = this.#options;
    const { revision, webhooks } = registration;
    const options = { fieldManager: admissionManager, signal, unthrottled: true };
    let rivalry: string | undefined;
    for (const side of sides) {
      const cache = this.#mirrors[side];
      const { resource } = cache;
      const [object] = cache.values();
      if (this.#has(side, registration)) continue;
      if (!object && !mayCreate)
        throw new Error(`there is no ${resource.kind} ${configurationName}: run "heirloom install"`);

      const last = this.#written.get(side);
      const since = clock.now() - (last?.at ?? 0);
      const repairs = last?.revision === revision && since < 2 * longestBackOffMs ? last.repairs + 1 : 0;
      if (repairs > 1 && since < backOff(repairs - 1, 2000, longestBackOffMs)) {
        rivalry = `${rivalOn(object)} keeps changing the ${resource.kind} ${configurationName}, so Heirloom has backed off`;
        continue;
      }
      const name = { name: configurationName };
      const annotations = { ...configurationAnnotations, ...object?.metadata.annotations };
      const metadata = { ...name, annotations, resourceVersion: object?.metadata.resourceVersion };
      const body = { metadata, webhooks: webhooks[side] };
      cache.accept(
        await (object ? client.mergePatch(resource, name, body, options) : client.create(resource, body, options)),
      );
      this.#written.set(side, { revision, at: clock.now(), repairs });
    }
    if (rivalry) throw new Error(rivalry);
  }

  /**
   * Sends a dry run of a policy through each configuration. Throws unless a replica refuses it with this revision,
   * which shows that the API server has the webhooks, trusts the certificate and can reach Heirloom. Once the revision
   * is `proven`, one configuration is enough to show the last two.
   */
  async probe({ revision }: Registration, policy: string, proven: boolean): Promise<void> {
    const { client, signal } = this.#options;
    const options = { fieldManager: admissionManager, dryRun: true, retry: false, signal, unthrottled: true };
    for (const side of proven ? (['mutating'] as const) : sides) {
      try {
        await client.mergePatch(
          clusterPolicies,
          { name: policy },
          { metadata: { labels: { [probeLabel]: side } } },
          { ...options, timeoutMs: probeTimeoutMs },
        );
      } catch (error) {
        if (error instanceof ApiError && error.message.includes(probeAnswer(revision))) continue;
        throw error;
      }
      throw new Error(`the API server does not call the ${side} webhooks yet`);
    }
  }

  /** The webhooks work without the annotations, so those are written once and not restored if someone removes them. */
  #has(side: Side, { webhooks }: Registration): boolean {
    const [object] = this.#mirrors[side].values();
    if (!object || !isRegistered(this.#webhooks(side), webhooks[side])) return false;
    const { annotations = {} } = object.metadata;
    return this.#written.has(side) || Object.keys(configurationAnnotations).every((key) => key in annotations);
  }

  #noteExclusions(): void {
    const labels = labelsExcludedBy(sides.flatMap((side) => this.#webhooks(side))).join(', ');
    if (!labels || labels === this.#exclusions) return;
    this.#exclusions = labels;
    this.#options.log.warn({ labels }, 'the cluster uses these labels to exclude objects from the webhooks and locks');
  }

  #webhooks(side: Side): readonly Webhook[] {
    return (this.#mirrors[side].values()[0]?.webhooks as Webhook[] | undefined) ?? [];
  }

  #noteTrust(): void {
    const bundles = sides
      .flatMap((side) => this.#webhooks(side))
      .map(({ clientConfig }) => certificatesIn(Buffer.from(clientConfig.caBundle ?? '', 'base64').toString()));
    const everywhere = (bundles[0] ?? []).filter((each) => bundles.every((bundle) => bundle.includes(each)));
    const now = this.#options.clock.now();
    this.#trustedSince = new Map(everywhere.map((each) => [each, this.#trustedSince.get(each) ?? now]));
  }
}
