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
import type { Clock } from '../util/clock.ts';
import type { Logger } from '../util/log.ts';
import { messageOf } from '../util/message.ts';
import { backOff } from '../util/retry.ts';
import { Alarm, pause } from '../util/waiting.ts';
import { Handlers } from './handlers.ts';
import type { Certificates } from './key-pair.ts';
import { MountedCertificates } from './mounted-certificates.ts';
import { isAdmitted, type Needs, needsOf } from './needs.ts';
import { Registrar } from './registrar.ts';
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
  /** Whether this process has changed the configurations. */
  #wrote = false;
  #failing: { readonly since: number; attempts: number; reported?: ReadyReason } | undefined;
  #certificateFailure = '';
  readonly #alarm = new Alarm();

  constructor(options: AdmissionOptions) {
    const { controller, client, clock, log, namespace, url, certificateFolder } = options;
    this.#options = options;
    this.#host = controller;
    this.#server = new WebhookServer(
      new Handlers(controller, clock, options.newSeed, () => this.#user).routes,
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
      await this.#alarm.sleep(this.#failing ? backOff(this.#failing.attempts, 20, 5000) : 1000, signal);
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
    const { writtenKinds, store } = this.#host;
    const needs = this.#host.leading ? this.#presentNeeds() : undefined;
    if (!needs) {
      this.#failing = undefined;
      return;
    }
    for (const [id, kinds] of needs.writes) {
      const policy = store.policy(id);
      if (policy) writtenKinds.want(policy, kinds);
    }
    let reason: ReadyReason['reason'] = 'WebhookNotRegistered';
    try {
      const registration = this.#presentRegistration();
      const obstacle = this.#certificates.pair ? this.#registrar.failure : this.#certificateFailure;
      if (!registration && obstacle) throw new Error(obstacle);
      if (!registration) return;
      if (!this.#registrar.has(registration)) {
        this.#proven = '';
        await this.#registrar.write(registration);
        this.#wrote = true;
        this.#options.log.info({ revision: registration.revision }, 'registered the webhooks');
      }
      const policies = [...needs.locks.keys(), ...needs.writes.keys()];
      const [policy] = policies;
      if (this.#proven !== registration.revision) {
        reason = 'WebhookUnreachable';
        // After a restart that changed nothing, Ready policies show that an earlier probe succeeded.
        if (policy && (this.#wrote || !policies.every((id) => isReady(store.policy(id)))))
          await this.#registrar.probe(registration, policy);
        this.#proven = registration.revision;
        this.#host.wake();
      }
      if (this.#failing?.reported) this.#host.wake();
      this.#failing = undefined;
    } catch (error) {
      if (!this.#stop.signal.aborted) this.#fail(reason, messageOf(error));
    }
  }

  #fail(reason: ReadyReason['reason'], cause: string): void {
    const { clock, log } = this.#options;
    this.#failing ??= { since: clock.now(), attempts: 0 };
    this.#failing.attempts++;
    if (clock.now() - this.#failing.since < patienceMs || this.#failing.reported?.reason === reason) return;
    const remedy =
      reason === 'WebhookUnreachable'
        ? 'The API server cannot call the webhooks. Check --webhook-url or the Service, the certificate and any firewall'
        : 'The webhooks cannot be registered';
    this.#failing.reported = { reason, message: `${remedy}: ${cause.slice(0, 600)}` };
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
    const basis = [needs, bundle ?? this.#registrar.registeredBundle];
    if (!this.#registration?.basis.every((part, index) => part === basis[index])) {
      const caBundle = bundle ? Buffer.from(bundle).toString('base64') : this.#registrar.registeredBundle;
      const registration = registrationFor(needs, { url, namespace, caBundle, user: this.#user });
      this.#registration = { basis, registration };
    }
    return this.#registration.registration;
  }

  #problem(policy: Policy): ReadyReason | undefined {
    const { writtenKinds, store } = this.#host;
    if (!isAdmitted(policy) && lockedRules(policy).length === 0) return undefined;
    if (this.#failing?.reported) return this.#failing.reported;
    const installed = store.policy(policy.id);
    if (isReady(installed)) return undefined;
    // Asking for the kinds here ensures that `status.kinds` has them before the policy can be Ready.
    if (installed) writtenKinds.want(installed, this.#presentNeeds()?.writes.get(policy.id) ?? []);
    if (this.#proven === this.#presentRegistration()?.revision) return undefined;
    this.#wake();
    return { reason: 'Applying', message: 'The webhooks are being registered.' };
  }
}
