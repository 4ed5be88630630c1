// The webhooks' certificate, if cert-manager issues it. The controller publishes the Secret's ca.crt as the caBundle,
// so cert-manager's injector is not needed.
import { serviceName } from '../cluster/webhook-names.ts';
import { inNamespace, objectLabels } from './metadata.ts';
import { or, refuse, releaseNamespace, text, unless, when } from './template.ts';
import { setting } from './values.ts';

const apiVersion = 'cert-manager.io/v1';
const selfSigned = 'heirloom-self-signed';
const authority = 'heirloom-webhook-ca';
export const issuedSecret = 'heirloom-webhook-tls';
/** cert-manager leaves these behind when their Certificates are deleted. */
export const issuedSecrets = [issuedSecret, authority];

const issuerRef = setting('certManager', 'issuerRef');
const issuer = (name: string, spec: object) => ({ apiVersion, kind: 'Issuer', metadata: inNamespace(name), spec });

function certificate(name: string, rotationPolicy: string, spec: object): object {
  const privateKey = { algorithm: 'ECDSA', size: 256, rotationPolicy };
  return {
    apiVersion,
    kind: 'Certificate',
    metadata: inNamespace(name),
    spec: { secretName: name, secretTemplate: { labels: objectLabels() }, privateKey, ...spec },
  };
}

/** A lasting authority, so that renewing the certificate does not change what the API server must trust. */
const ownAuthority = [
  issuer(selfSigned, { selfSigned: {} }),
  certificate(authority, 'Never', {
    isCA: true,
    commonName: authority,
    duration: '87600h0m0s',
    issuerRef: { name: selfSigned },
  }),
  issuer(authority, { ca: { secretName: authority } }),
];

export const certManager = when(setting('certManager', 'enabled'), [
  when(
    issuerRef,
    unless(
      issuerRef.field('name'),
      refuse("certManager.issuerRef has no name: give the issuer's, or leave issuerRef out"),
    ),
    ownAuthority,
  ),
  certificate(issuedSecret, 'Always', {
    dnsNames: [text`${serviceName}.${releaseNamespace}.svc`],
    usages: ['digital signature', 'server auth'],
    issuerRef: or(issuerRef, { name: authority }),
  }),
]);
