// Each policy in examples/kyverno does what its name says.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { withTables } from './computed/tables.ts';
import { Bench } from './testing/bench.ts';
import { namespace, object, policy } from './testing/objects.ts';

const samples = new Map(
  parseAllDocuments(readFileSync('examples/kyverno/samples.yaml', 'utf8'))
    .map((document) => document.toJS())
    .map(({ metadata, spec }) => [metadata.name, policy(metadata.name, spec)]),
);

const of =
  (ref) =>
  (labels = {}, annotations = {}, rest = {}) =>
    object(ref, labels, { annotations, ...rest });
const [pod, space, ingress, deployment] = ['Pod/n/x', 'Namespace/x', 'Ingress/n/x', 'Deployment/n/x'].map(of);
const volumes = (...list) => ({ spec: { volumes: list } });
const ofJob = [object('Job/n/job'), pod({}, {}, { owners: ['Job/n/job'] })];
const level = (mode) => `pod-security.kubernetes.io/${mode}`;

/** The objects, and the labels and annotations that the last of them ends up with. */
const adding = {
  'add-labels': [[pod({ foo: 'old' })], { foo: 'bar' }],
  'label-existing-namespaces': [[space()], { mykey: 'myvalue' }],
  'add-ambient-mode-namespace': [[space()], { 'istio.io/dataplane-mode': 'ambient' }],
  'add-sidecar-injection-namespace': [[space()], { 'istio-injection': 'enabled' }],
  'add-linkerd-mesh-injection': [
    [space({}, { 'linkerd.io/inject': 'disabled' })],
    { 'linkerd.io/inject': 'disabled', 'config.linkerd.io/proxy-await': 'enabled' },
  ],
  'add-linkerd-policy-annotation': [[space()], { 'config.linkerd.io/default-inbound-policy': 'deny' }],
  'add-psa-labels': [
    [space({ [level('warn')]: 'baseline' })],
    { [level('enforce')]: 'baseline', [level('warn')]: 'baseline' },
  ],
  'add-privileged-existing-namespaces': [[space()], { [level('enforce')]: 'privileged' }],
  'enable-kubecost-continuous-rightsizing': [
    [deployment({ env: 'test' })],
    { 'request.autoscaling.kubecost.com/enabled': 'true' },
  ],
  'add-safe-to-evict': [
    [pod({}, {}, volumes({ emptyDir: {} }))],
    { 'cluster-autoscaler.kubernetes.io/safe-to-evict': 'true' },
  ],
  'add-castai-removal-disabled': [ofJob, { 'autoscaling.cast.ai/removal-disabled': 'true' }],
  'add-karpenter-donot-evict': [ofJob, { 'karpenter.sh/do-not-evict': 'true' }],
  'label-nodes-cri': [
    [object('Node/x', {}, { status: { nodeInfo: { containerRuntimeVersion: 'docker://27' } } })],
    { runtime: 'docker' },
  ],
  'copy-namespace-labels': [[namespace('n', { team: 'a' }), deployment()], { team: 'a', owner: 'empty' }],
  'add-node-labels-pod': [[object('Node/x', { foo: 'a' }), pod({}, {}, { spec: { nodeName: 'x' } })], { foo: 'a' }],
  'backup-all-volumes': [
    [
      namespace('n', { 'velero-backup-pvc': 'true' }),
      pod(
        {},
        {},
        volumes({ name: 'a', persistentVolumeClaim: {} }, { name: 'b' }, { name: 'c', persistentVolumeClaim: {} }),
      ),
    ],
    { 'backup.velero.io/backup-volumes': 'a,c' },
  ],
};

const balancer = (annotations) => of('Service/n/x')({}, annotations, { spec: { type: 'LoadBalancer' } });
const claim = (annotations) =>
  of('PersistentVolumeClaim/n/x')({}, annotations, { spec: { storageClassName: 'nfs-client' } });
const socket = volumes({ hostPath: { path: '/var/run/docker.sock' } });
const noHttp = { 'kubernetes.io/ingress.allow-http': 'false' };
const costed = { owner: 'a', team: 'b', department: 'c', app: 'd' };

/** An object that passes, and one that fails. */
const requiring = {
  'require-labels': [pod({ 'app.kubernetes.io/name': 'web' }), pod({ 'app.kubernetes.io/name': '' })],
  'require-annotations': [pod({}, { 'corp.org/department': 'a' }), pod({ 'corp.org/department': 'a' })],
  'require-kubecost-labels': [pod({ ...costed, env: 'e' }), pod(costed)],
  'metadata-match-regex': [pod({ 'corp.org/version': 'v1.2.3' }), pod({ 'corp.org/version': 'v1.2.34' })],
  'enforce-ambient-mode-namespace': [space({ 'istio.io/dataplane-mode': 'ambient' }), space()],
  'enforce-sidecar-injection-namespace': [space({ 'istio-injection': 'enabled' }), space({ 'istio-injection': 'off' })],
  'require-linkerd-mesh-injection': [space({}, { 'linkerd.io/inject': 'enabled' }), space()],
  'kasten-validate-ns-by-preset-label': [space({ dataprotection: 'gold' }), space({ dataprotection: 'tin' })],
  'kasten-data-protection-by-label': [deployment(), deployment({ purpose: 'production' })],
  'restrict-ingress-classes': [ingress({}, { 'kubernetes.io/ingress.class': 'nginx' }), ingress()],
  'require-encryption-aws-loadbalancers': [
    balancer({ 'service.beta.kubernetes.io/aws-load-balancer-ssl-cert': 'arn' }),
    balancer({}),
  ],
  'docker-socket-requires-label': [pod({ 'allow-docker': 'true' }, {}, socket), pod({}, {}, socket)],
  'require-ingress-https': [ingress({}, noHttp, { spec: { tls: [{}] } }), ingress({}, noHttp, { spec: {} })],
  'exclude-namespaces-dynamically': [object('Pod/lab/x'), pod()],
  'add-psa-namespace-reporting': [space({ [level('warn')]: 'baseline' }), space({ team: 'a' })],
  'prevent-disabling-injection-pods': [pod(), pod({}, { 'sidecar.istio.io/inject': 'false' })],
  'prevent-linkerd-pod-injection-override': [pod(), pod({}, { 'linkerd.io/inject': 'disabled' })],
  'prevent-linkerd-port-skipping': [pod(), pod({}, { 'config.linkerd.io/skip-outbound-ports': '25' })],
  'allowed-annotations': [pod({}, { 'fluxcd.io/cow': '' }), pod({}, { 'fluxcd.io/cat': '' })],
  'restrict-annotations': [deployment(), deployment({}, { 'fluxcd.io/automated': 'true' })],
  'restrict-annotations-nginx': [ingress({}, { a: 'fine' }), ingress({}, { a: 'content_by_lua_block {}' })],
  'enforce-pod-duration': [
    pod({}, { 'pod.kubernetes.io/lifetime': '90m' }),
    pod({}, { 'pod.kubernetes.io/lifetime': '9h' }),
  ],
  'nfs-subdir-external-provisioner-storage-path': [claim({}), claim({ 'nfs.io/storage-path': '' })],
  'disallow-ingress-nginx-custom-snippets': [
    object('ConfigMap/n/x'),
    object('ConfigMap/n/x', {}, { data: { 'allow-snippet-annotations': 'true' } }),
  ],
};

function under(name, objects) {
  const input = withTables(samples.get(name), () => ({ data: { 'exempt.csv': 'namespace\nlab\n' } }));
  const spaces = ['n', 'lab'].filter((each) => !objects.some(({ ref }) => ref === `Namespace/${each}`));
  return new Bench()
    .add(
      spaces.map((each) => namespace(each)),
      objects,
    )
    .configure([input]);
}

test('every sample has a case', () => {
  expect(Object.keys({ ...adding, ...requiring })).toEqual([...samples.keys()]);
});

test.each(Object.entries(adding))('%s', (name, [objects, expected]) => {
  const [bench, { ref }] = [under(name, objects), objects.at(-1)];
  expect({ ...bench.labels(ref), ...bench.annotations(ref) }).toMatchObject(expected);
});

test.each(Object.entries(requiring))('%s', (name, pair) => {
  const reasons = pair.map((each) =>
    under(name, [each])
      .plan(each.ref)
      .problems.map(({ reason }) => reason),
  );
  expect(reasons).toEqual([[], [expect.stringMatching(/Missing|NotAllowed/)]]);
});
