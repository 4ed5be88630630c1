// The small Kubernetes types whose fields seldom change. The API server checks the others, and what these fields hold.
import * as z from 'zod';

/** Kubernetes reads a blank field as one that is left out. */
function fields(shape: Record<string, z.ZodType>) {
  return z.strictObject(Object.fromEntries(Object.entries(shape).map(([name, type]) => [name, type.nullish()])));
}

export const object = z.record(z.string(), z.unknown());
const text = z.string();
export const selectedLabels = z.record(z.string(), text.nullable());

const quantityRule = 'must be a quantity, such as 500m or 1Gi';
const quantityText = text.regex(
  /^[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$/,
  quantityRule,
);
const quantities = z.record(z.string(), z.union([z.number(), quantityText, z.null()], quantityRule));
export const resources = fields({ requests: quantities, limits: quantities, claims: z.array(object) });

export const pullSecret = fields({ name: text });
export const envVar = fields({ value: text, valueFrom: object }).extend({ name: text });
export const toleration = fields({
  key: text,
  operator: text,
  value: text,
  effect: text,
  tolerationSeconds: z.int(),
});

const selector = fields({
  matchLabels: selectedLabels,
  matchExpressions: z.array(fields({ key: text, operator: text, values: z.array(text) })),
});
export const peers = z.array(
  fields({
    ipBlock: fields({ cidr: text, except: z.array(text) }),
    namespaceSelector: selector,
    podSelector: selector,
  }),
);
const port = fields({ protocol: text, port: z.union([z.int(), text]), endPort: z.int() });
export const egressRule = fields({ to: peers, ports: z.array(port) });

export const issuerRef = fields({ name: text, kind: text, group: text });

/** As Prometheus writes one. */
export const duration = text.regex(
  /^(0|([0-9]+y)?([0-9]+w)?([0-9]+d)?([0-9]+h)?([0-9]+m)?([0-9]+s)?([0-9]+ms)?)$/,
  'must be a duration, such as 30s or 1m30s',
);
