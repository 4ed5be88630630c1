import { localCluster } from '../api/names.ts';
import type { AdmissionHost } from '../cluster/admission-host.ts';
import type { Address } from '../cluster/endpoints.ts';
import type { Metrics } from '../cluster/metrics.ts';
import type { ReadyReason } from '../cluster/ready-reason.ts';
import { isReady } from '../cluster/resources.ts';
import { serviceName } from '../cluster/webhook-names.ts';
import { lockedRules, type Policy } from '../engine/index.ts';
import type { Client } from '../kube/client.ts';
import { hasStatus } from '../kube/errors.ts';
import { hostOf } from '../kube/proxy.ts';
import { isKind, objectType } from '../model/type.ts';
import type { Clock } from '../util/clock.ts';
import type { Logger } from '../util/log.ts';
import { messageOf } from '../util/message.ts';
import { backOff } from '../util/retry.ts';
import { Alarm, pause } from '../util/waiting.ts';
import { Handlers } from './handlers.ts';
import type { Certificates } from './key-pair.ts';
import { MountedCertificates } from './mounted-certificates.ts';
import { isAdmitted, type Needs, needsOf } from './needs.ts';
import { Reachability } from './reachability.ts';
import { isFailedCall, Registrar } from './registrar.ts';
import { WebhookServer } from './server.ts';
import { SharedCertificates } from './shared-certificates.ts';
import { type Registration, registrationFor } from './webhooks.ts';

export interface AdmissionOptions {
  readonly controller: AdmissionHost;
  readonly client: Client;
  readonly clock: Clock;
  readonly log: Logger;
  readonly metrics: Metrics;
  readonly namespace: string;
  readonly address: Address;
  /** An origin. Undefined to register the Service. */
  readonly url: string | undefined;
  /** Undefined to make certificates. */
  readonly certificateFolder: string | undefined;
  newSeed(): string;
}

/** A failure is reported only after this long, since a new pod or a new webhook takes a moment to be in use. */
const patienceMs = 5000;

const remedies = {
  WebhookNotRegistered: 'The webhooks cannot be registered',
  WebhookUnreachable:
    'The API server cannot call the webhooks. Set the value webhook.port if it reaches only some ports, or hostNetwork if ' +
    'it has no route to pods. Otherwise check --webhook-url or the Service, the certificate and any firewall',
};
type Failure = keyof typeof remedies;

function report(reason: Failure, cause: string): ReadyReason {
  return { reason, message: `${remedies[reason]}: ${cause.slice(0, 600)}` };
}

/** Serves the webhooks on every replica. The leader also keeps them registered, and says when they are in effect. */
export class Admission {
  readonly #options: AdmissionOptions;
  readonly #host: AdmissionHost;
  readonly #stop = new AbortController();
  readonly #server: WebhookServer;
  readonly #registrar: Registrar;
  readonly #certificates: Certificates;
  #user = '';
  #needs: { readonly basis: readonly unknown[]; readonly needs: Needs } | undefined;
  #registration: { readonly basis: readonly unknown[]; readonly registration: Registration } | undefined;
  /** The revision that is known to be in effect. */
  #proven = '';
  /** Undefined unless this replica leads, and has a policy to probe with. */
  #reachability: Reachability | undefined;
  #failing: { readonly since: number; attempts: number; reported?: ReadyReason } | undefined;
  #certificateFailure = '';
  readonly #alarm = new Alarm();

  constructor(options: AdmissionOptions) {
    const { controller, client, clock, log, namespace, url, certificateFolder } = options;
    this.#options = options;
    this.#host = controller;
    this.#server = new WebhookServer(
      new Handlers(controller, clock, log, options.newSeed, () => this.#user).routes,
      options,
    );
    const watching = { client, log, signal: this.#stop.signal, onChange: this.#wake };
    // Behind the Service, the configurations belong to whatever installed them, and must stay gone when it deletes them.
    this.#registrar = new Registrar({ ...watching, clock, mayCreate: url !== undefined });
    const common = {
      host: url ? hostOf(new URL(url)) : `${serviceName}.${namespace}.svc`,
      now: () => Date.parse(clock.timestamp()),
      isTrusted: (authorities: string) => this.#registrar.isTrusted(authorities),
    };
    this.#certificates = certificateFolder
      ? new MountedCertificates(certificateFolder, common)
      : new SharedCertificates({ ...common, ...watching, namespace });
    controller.admissionProblem = (policy) => this.#problem(policy);
    controller.onChange(this.#wake);
    options.metrics.webhookReachable = () => this.#reachability?.reachable;
  }

  /** Readiness does not wait for the registration, since the Service sends nothing to a pod that is not ready. */
  get ready(): boolean {
    return this.#server.serving !== undefined;
  }

  async start(): Promise<void> {
    const { client, address, certificateFolder } = this.#options;
    try {
      if (certificateFolder) await this.#certificates.advance();
      await this.#server.listen(address);
      const review = await client.request<{ status: { userInfo: { username: string } } }>({
        method: 'POST',
        path: '/apis/authentication.k8s.io/v1/selfsubjectreviews',
        body: { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview' },
      });
      this.#user = review.status.userInfo.username;
    } catch (error) {
      this.#stop.abort();
      await this.#server.close();
      throw error;
    }
    void this.#run();
  }

  /** The webhooks stay registered: a lock must hold while Heirloom is away. */
  async stop(): Promise<void> {
    this.#stop.abort();
    // The Service sends requests to a pod for a moment after it is told to end.
    if (!this.#options.url && this.#proven) await pause(2000);
    await this.#server.close();
  }

  readonly #wake = (): void => this.#alarm.ring();

  async #run(): Promise<void> {
    const { signal } = this.#stop;
    while (!signal.aborted) {
      await this.#renew();
      await this.#register();
      const failures = this.#failing?.attempts ?? this.#reachability?.failures;
      await this.#alarm.sleep(failures ? backOff(failures, 20, 5000) : 1000, signal);
    }
  }

  async #renew(): Promise<void> {
    let failure = '';
    try {
      await this.#certificates.advance();
    } catch (error) {
      // A conflict means that another replica was first.
      if (!hasStatus(error, 409) && !this.#stop.signal.aborted) failure = messageOf(error);
    }
    if (failure && failure !== this.#certificateFailure)
      this.#options.log.warn({ error: failure }, 'cannot renew the webhook certificate');
    this.#certificateFailure = failure;
    if (this.#certificates.pair) this.#server.serve(this.#certificates.pair);
  }

  async #register(): Promise<void> {
    const needs = this.#host.leading ? this.#presentNeeds() : undefined;
    if (!needs) {
      this.#failing = undefined;
      this.#reachability = undefined;
      return;
    }
    for (const id of needs.writes.keys()) this.#recordKinds(id);
    const [policy] = [...needs.locks.keys(), ...needs.writes.keys()];
    if (!policy) this.#reachability = undefined;
    // A new leader goes on from what the last one found.
    else if (this.#registrar.synced)
      this.#reachability ??= new Reachability(this.#options.clock, this.#registrar.isReduced);

    let reason: Failure = 'WebhookNotRegistered';
    try {
      const registration = this.#presentRegistration();
      const obstacle = this.#certificates.pair ? this.#registrar.failure : this.#certificateFailure;
      if (!registration && obstacle) throw new Error(obstacle);
      if (!registration) return;
      if (!this.#registrar.has(registration)) {
        this.#proven = '';
        await this.#registrar.write(registration);
        this.#options.log.info({ revision: registration.revision }, 'registered the webhooks');
      }
      reason = 'WebhookUnreachable';
      const inEffect = !policy || !this.#reachability || (await this.#probe(registration, policy, this.#reachability));
      if (inEffect && this.#proven !== registration.revision) {
        this.#proven = registration.revision;
        this.#host.wake();
      }
      if (this.#failing?.reported) this.#host.wake();
      this.#failing = undefined;
    } catch (error) {
      if (!this.#stop.signal.aborted) this.#fail(reason, messageOf(error));
    }
  }

  /**
   * Records the kinds that the webhook may write, ahead of their first request. A kind that cannot be listed is left out,
   * and so is not written, unless a lock covers it. Its record would keep the policy waiting for that list for ever.
   */
  #recordKinds(id: string): void {
    const { writtenKinds, store, hub } = this.#host;
    const policy = store.policy(id);
    const needs = this.#presentNeeds();
    const locked = needs?.locks.get(id)?.resources ?? [];
    const kinds = (needs?.writes.get(id) ?? []).filter(
      (kind) =>
        hub.informer(objectType(localCluster, kind.group, kind.kind))?.state === 'synced' ||
        locked.some((resource) => isKind(resource, kind)),
    );
    if (policy) writtenKinds.want(policy, kinds);
  }

  /** Whether the API server is known to follow the registration. Throws if it cannot be found out. */
  async #probe(registration: Registration, policy: string, reachability: Reachability): Promise<boolean> {
    const proven = this.#proven === registration.revision;
    if (proven && !reachability.due) return true;
    const { lost, cause } = reachability;
    try {
      await this.#registrar.probe(registration, policy, proven);
      reachability.answered();
    } catch (error) {
      if (isFailedCall(error)) reachability.failed(messageOf(error));
      else reachability.inconclusive();
      if (!isFailedCall(error) && !proven) throw error;
    }
    if (reachability.lost !== lost || reachability.cause !== cause) {
      const { log } = this.#options;
      if (reachability.lost)
        log.warn({ error: reachability.cause }, 'the webhooks are unreachable, so those that fail open are taken off');
      else log.info({}, 'the webhooks are reachable again');
      this.#wake();
      this.#host.wake();
    }
    return proven || reachability.failures === 0;
  }

  #fail(reason: Failure, cause: string): void {
    const { clock, log } = this.#options;
    this.#failing ??= { since: clock.now(), attempts: 0 };
    this.#failing.attempts++;
    if (clock.now() - this.#failing.since < patienceMs || this.#failing.reported?.reason === reason) return;
    this.#failing.reported = report(reason, cause);
    log.warn({ error: cause }, 'the webhooks are not in effect');
    this.#host.wake();
  }

  /** Undefined until the engine has the policies: an empty registration would lift every lock. */
  #presentNeeds(): Needs | undefined {
    const { engine, hub, ready } = this.#host;
    if (!ready) return undefined;
    const basis = [engine.config, hub.discovery.resources];
    if (!this.#needs?.basis.every((part, index) => part === basis[index]))
      this.#needs = { basis, needs: needsOf(this.#host) };
    return this.#needs.needs;
  }

  #presentRegistration(): Registration | undefined {
    const { url, namespace } = this.#options;
    const { pair, bundle } = this.#certificates;
    const needs = this.#presentNeeds();
    if (!needs || !pair || !this.#user || !this.#registrar.synced) return undefined;
    const reachable = !this.#reachability?.lost;
    const basis = [needs, bundle ?? this.#registrar.registeredBundle, reachable];
    if (!this.#registration?.basis.every((part, index) => part === basis[index])) {
      const caBundle = bundle ? Buffer.from(bundle).toString('base64') : this.#registrar.registeredBundle;
      const registration = registrationFor(needs, { url, namespace, caBundle, user: this.#user }, reachable);
      this.#registration = { basis, registration };
    }
    return this.#registration.registration;
  }

  #problem(policy: Policy): ReadyReason | undefined {
    if (!isAdmitted(policy) && lockedRules(policy).length === 0) return undefined;
    if (this.#failing?.reported) return this.#failing.reported;
    const { cause, lost } = this.#reachability ?? {};
    if (cause) return report('WebhookUnreachable', cause);
    if (isReady(this.#host.store.policy(policy.id))) return undefined;
    // Asking for the kinds here ensures that `status.kinds` has them before the policy can be Ready.
    this.#recordKinds(policy.id);
    if (!lost && this.#proven === this.#presentRegistration()?.revision) return undefined;
    this.#wake();
    return { reason: 'Applying', message: 'The webhooks are being registered.' };
  }
}
