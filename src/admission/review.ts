// AdmissionReview, as far as Heirloom reads and writes it.
import { z } from 'zod';
import { formatPath } from '../api/path.ts';
import type { PatchOperation } from '../engine/index.ts';
import type { KubeObject } from '../kube/objects.ts';

const version = { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview' } as const;

const texts = z.record(z.string(), z.string()).nullish();
const object = z.object({
  metadata: z.object({
    name: z.string().optional(),
    generateName: z.string().optional(),
    namespace: z.string().optional(),
    uid: z.string().optional(),
    labels: texts,
    annotations: texts,
    managedFields: z.array(z.object({})).nullish(),
  }),
});

const schema = z.object({
  apiVersion: z.literal(version.apiVersion),
  kind: z.literal(version.kind),
  request: z
    .object({
      uid: z.string().min(1).max(253),
      kind: z.object({ group: z.string(), version: z.string(), kind: z.string() }),
      operation: z.enum(['CREATE', 'UPDATE']),
      userInfo: z.object({ username: z.string().optional() }).nullish(),
      options: z.object({ fieldManager: z.string().optional() }).nullish(),
      object,
      oldObject: object.nullish(),
    })
    .refine(({ operation, oldObject }) => operation === 'CREATE' || oldObject, {
      path: ['oldObject'],
      message: 'an update needs it',
    }),
});

export interface Review {
  readonly uid: string;
  readonly kind: { readonly group: string; readonly version: string; readonly kind: string };
  readonly user: string;
  readonly fieldManager: string;
  readonly object: KubeObject;
  /** Undefined for a create. */
  readonly old: KubeObject | undefined;
}

export interface Answer {
  /** Undefined to allow the request. */
  readonly refusal?: { readonly code: 403 | 503; readonly message: string } | undefined;
  readonly patch?: readonly PatchOperation[];
  readonly warnings?: readonly string[];
}

/** The review, or what is wrong with it. The message never repeats the input, which may hold a Secret. */
export function parseReview(text: string): Review | string {
  let body: { request: { object: KubeObject; oldObject: KubeObject } };
  try {
    body = JSON.parse(text);
  } catch {
    return 'the body is not JSON';
  }
  const { data, error } = schema.safeParse(body);
  if (!data) {
    const place = formatPath((error.issues[0]?.path ?? []).slice(0, 4).map(String));
    return `the body is not an ${version.apiVersion} review of a create or an update: see ${place || 'its top level'}`;
  }
  const { uid, kind, operation, options, userInfo } = data.request;
  const old = operation === 'UPDATE' ? body.request.oldObject : undefined;
  return {
    uid,
    kind,
    user: userInfo?.username ?? '',
    fieldManager: options?.fieldManager ?? '',
    object: body.request.object,
    old,
  };
}

export function formatAnswer({ uid }: Review, { refusal, patch = [], warnings = [] }: Answer): string {
  const reason = refusal?.code === 403 ? 'Forbidden' : 'ServiceUnavailable';
  return JSON.stringify({
    ...version,
    response: {
      uid,
      allowed: !refusal,
      ...(refusal && { status: { status: 'Failure', reason, ...refusal } }),
      ...(patch.length > 0 && { patchType: 'JSONPatch', patch: Buffer.from(JSON.stringify(patch)).toString('base64') }),
      ...(warnings.length > 0 && { warnings }),
    },
  });
}
