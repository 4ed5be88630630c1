// The chart and `install --dry-run`, which need no cluster. test/cluster/install.test.ts applies both.
import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import { createProgram } from '../../src/cli/program.ts';
import { chartFolder as chart, generatedFiles } from '../../src/install/chart.ts';
import { manifests } from '../../src/install/manifests.ts';
import { defaultValues, overlay } from '../../src/install/values.ts';
import { runFlags } from '../../src/install/warnings.ts';
import { createScratch } from '../../src/sandbox/scratch.ts';
import { everyValue } from '../cluster/install-values.ts';
import { heirloom } from '../support/heirloom.ts';
import { run } from '../support/run.ts';
import { condaTool, promtool } from '../support/tools.ts';

const scratch = await createScratch();
afterAll(() => scratch.remove());
const image = '--image=images.example.com/heirloom:1';
const documents = (text) => parseAllDocuments(text, { version: '1.1' }).map((document) => document.toJS());
const byName = (objects) => Object.fromEntries(objects.map((each) => [`${each.kind}/${each.metadata.name}`, each]));

async function helm(version, args, values = {}) {
  const program = await condaTool(`kubernetes-helm=${version}`, 'helm');
  return await run(program, [...args, '-f', '-'], { stdin: JSON.stringify(values) });
}

const dryRun = (flags, stdin) => heirloom(['install', '--dry-run', ...flags], { stdin });

/** The objects for these values, by `Kind/name`. The chart's tests show that Helm renders the same. */
const objectsFor = (values) => byName(manifests({ namespace: 'ops', values: overlay(defaultValues, values) }));
const podOf = (objects, name = 'heirloom') => objects[`Deployment/${name}`].spec.template;

describe('install --dry-run', () => {
  test('needs no cluster, prints the CRDs first, and warns of the image', async () => {
    const { status, stdout, stderr } = await heirloom(['install', '--dry-run']);
    const kinds = documents(stdout).map(({ kind }) => kind);
    expect(kinds.slice(0, 4)).toEqual([...Array(3).fill('CustomResourceDefinition'), 'Namespace']);
    expect(stderr).toMatch(/^warning: using the image heirloom:\d/);
    expect(status).toBe(0);
  });

  test.each([
    [['--kind', 'Deployment'], 'such as deployments.apps'],
    [['-n', "a'b"], 'A namespace is up to 63'],
    [['--image', 'a b'], 'NAME:TAG'],
    [['-f', '-'], 'it is empty'],
    [['-f', 'examples/company'], 'name a file'],
    [['--crds-only', image], 'cannot be used with'],
  ])('refuses %j', async (args, message) => {
    const { status, stdout, stderr } = await heirloom(['install', '--dry-run', ...args]);
    expect({ status, stdout, stderr }).toEqual({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
  });

  test('lays later files over earlier ones, and flags over both', async () => {
    const file = join(scratch.path, 'first.yaml');
    writeFileSync(file, 'replicas: 5\nimage: first\nresources: {limits: null}\npodLabels: {a: first, b: first}\n');
    const { stdout, stderr } = await dryRun(['-f', file, '-f', '-', image], 'podLabels: {b: second}');
    const { spec } = byName(documents(stdout))['Deployment/heirloom'];
    expect(stderr).toBe('');
    expect(spec.replicas).toBe(5);
    expect(spec.template.metadata.labels).toMatchObject({ a: 'first', b: 'second' });
    expect(spec.template.spec.containers[0].image).toBe('images.example.com/heirloom:1');
    expect(spec.template.spec.containers[0].resources).toEqual({ requests: defaultValues.resources.requests });
  });

  test('names the line of a fault in a values file', async () => {
    const { status, stderr } = await dryRun(['-f', '-'], 'replicas: 1\npodLabel: {}\npodAnnotations:\n  a: true\n');
    expect(stderr).toContain('<stdin>:2: podLabel: unknown field; did you mean podLabels?');
    expect(stderr).toMatch(/<stdin>:4: podAnnotations.a: .*put the value in quotes/);
    expect(status).toBe(2);
  });

  test("--stock-image has the Dockerfile's Node and flags, and objects that fit in kubectl's annotation", async () => {
    const objects = documents((await dryRun(['--stock-image', '-f', `${chart}/values.yaml`])).stdout);
    const [{ image, command }] = podOf(byName(objects)).spec.containers;
    const dockerfile = readFileSync('Dockerfile', 'utf8');
    const entrypoint = JSON.parse(/^ENTRYPOINT (.*)/m.exec(dockerfile)[1]);
    expect(command.slice(0, command.indexOf('--eval'))).toEqual(entrypoint.slice(0, -1));
    expect(dockerfile).toContain(`FROM ${/node:\d+/.exec(image)[0]}-alpine\n`);
    expect(objects.filter((object) => JSON.stringify(object).length > 250 * 1024)).toEqual([]);
  });
});

describe('the chart', () => {
  test('is what "npm run chart" writes', () => {
    const inChart = readdirSync(chart, { recursive: true }).filter((path) => path !== 'templates');
    const paths = [...inChart.map((path) => join(chart, path)), 'examples/alerts.yaml'];
    expect(new Map(paths.map((path) => [path, readFileSync(path, 'utf8')]))).toEqual(generatedFiles());
  });

  test("passes Helm's linter, with a test value for each of its values", async () => {
    expect(Object.keys(everyValue).sort()).toEqual(Object.keys(defaultValues).sort());
    expect(await helm(4, ['lint', '--strict', chart], everyValue)).toMatchObject({ status: 0 });
  });

  /** The branches that `everyValue` does not take. */
  const otherValues = {
    resources: { requests: { cpu: '700m', memory: 1e9 }, limits: { cpu: 0.7 } },
    tolerations: [{ operator: 'Exists', value: null }],
    kinds: [
      '*.rbac.authorization.k8s.io',
      '*',
      'deployments',
      'deployments.apps',
      'services.serving.knative.dev',
      'jobs.v1.batch',
      'stages.v2.example.com',
    ],
    podLabels: { 'app.kubernetes.io/name': 'other' },
    podAnnotations: { 'prometheus.io/scrape': '' },
    extraVolumes: everyValue.extraVolumes,
    extraVolumeMounts: everyValue.extraVolumeMounts,
    networkPolicy: { enabled: true, egress: [] },
    dashboard: { enabled: true, labels: { grafana_dashboard: null, folder: 'platform' } },
  };
  const blank = (values) => Object.fromEntries(Object.keys(values).map((name) => [name, null]));
  const sections = Object.entries(defaultValues).filter(([, value]) => value.constructor === Object);
  const blankInSections = Object.fromEntries(
    sections.map(([name, value]) => [name, { ...blank(value), ...('enabled' in value && { enabled: true }) }]),
  );
  const switchesOnly = Object.fromEntries(
    Object.keys(defaultValues).flatMap((name) =>
      defaultValues[name].enabled === false ? [[name, { enabled: true }]] : [],
    ),
  );

  test.each([
    [3, 'the defaults', 'heirloom-system', {}],
    [3, 'every value', 'ops', everyValue],
    [4, 'every value', '123', everyValue],
    [3, 'other values', 'ops', otherValues],
    [4, 'other values', 'ops', otherValues],
    [3, 'every value blank', 'ops', blank(defaultValues)],
    [4, 'every value blank', 'ops', blank(defaultValues)],
    [4, 'every value in a section blank', 'ops', blankInSections],
    [4, 'all switched on', 'ops', switchesOnly],
  ])('with Helm %s and %s renders what install prints', async (version, _name, namespace, values) => {
    const [theirs, ours] = await Promise.all([
      helm(version, ['template', 'any', chart, '-n', namespace], values),
      dryRun(['-n', namespace, '-f', '-'], JSON.stringify(values)),
    ]);
    const expected = documents(ours.stdout).filter(({ kind }) => kind !== 'Namespace');
    for (const crd of expected.slice(0, 3)) crd.metadata.annotations = { 'helm.sh/resource-policy': 'keep' };
    expect(theirs.stderr).toBe('');
    expect(byName(documents(theirs.stdout))).toEqual(byName(expected));
  });

  test("takes install's flags as values", async () => {
    const values = ['image=a', 'replicas=3', 'kinds={pods,*.a.example.com}', 'args={--qps=5}', 'webhook.port=9443'];
    const [theirs, ours] = await Promise.all([
      helm(4, ['template', 'any', chart, '-n', 'ops', ...values.flatMap((value) => ['--set', value])]),
      dryRun(['-n', 'ops', '--image=a', '--replicas=3', '--kind=pods', '--kind=*.a.example.com', '--arg=--qps=5']),
    ]);
    for (const name of ['Deployment/heirloom', 'ClusterRole/heirloom'])
      expect(byName(documents(theirs.stdout))[name]).toEqual(byName(documents(ours.stdout))[name]);
  });

  test('needs no default that the first release lacked, since --reuse-values hides them', async () => {
    const copy = join(scratch.path, 'chart');
    const { image, replicas, resources, onUninstall } = defaultValues;
    cpSync(chart, copy, { recursive: true });
    writeFileSync(join(copy, 'values.yaml'), JSON.stringify({ image, replicas, resources, onUninstall }));
    for (const values of [{}, switchesOnly]) {
      const { stdout } = await helm(4, ['template', 'any', copy, '-n', 'ops'], values);
      expect(byName(documents(stdout).filter(({ kind }) => kind !== 'CustomResourceDefinition'))).toEqual(
        objectsFor(values),
      );
    }
  });

  test.each([
    [{ kinds: ['widgets'] }, 'the kind widgets is unknown'],
    [{ kinds: ['deployment.apps'] }, 'the kind deployment.apps is unknown'],
    [{ kinds: ['pods.'] }, 'the kind pods. is unknown'],
    [{ shards: ['local'] }, 'shards'],
    [{ shards: ['a', 'a'] }, 'shards'],
    [{ webhook: { port: 443 } }, 'port'],
    [{ webhook: { port: 8080 } }, 'must differ'],
    [{ hostNetwork: true, webhook: { port: 10250 } }, "the kubelet's"],
    [{ serviceMonitor: { enable: true } }, 'enable'],
    [{ resources: { limit: { memory: '2Gi' } } }, 'limit'],
    [{ resources: { limits: { memory: '2GB' } } }, 'memory'],
    [{ resources: { requests: { memory: '2Gi' } } }, 'above the limit of 1Gi: raise resources.limits.memory'],
    [{ tolerations: [{ key: 'a', operater: 'Exists' }] }, 'operater'],
    [{ networkPolicy: { webhookFrom: [{ cidr: '192.0.2.0/28' }] } }, 'cidr'],
    [{ extraEnv: [{ name: 'A', value: 1 }] }, 'string'],
    [{ certManager: { enabled: true, issuerRef: { kind: 'ClusterIssuer' } } }, 'issuerRef has no name'],
    [{ serviceMonitor: { interval: '30 seconds' } }, 'interval'],
  ])('refuses %j, as install does', async (values, message) => {
    const results = await Promise.all([
      helm(4, ['template', chart], values),
      dryRun(['-f', '-'], JSON.stringify(values)),
    ]);
    expect(results).toEqual([1, 2].map((status) => ({ status, stdout: '', stderr: expect.stringContaining(message) })));
  });
});

test("install and the chart's notes warn of values that will not do what was meant", async () => {
  const values = {
    image: 'a',
    kinds: ['widgets.v1.example.com', 'deployments.v1.apps'],
    args: ['--qps 50', '--qsp=50', '--webhook-address=:10250', '--qps', '50', '--log-level=debug'],
    podLabels: { 'app.kubernetes.io/name': 'other' },
  };
  const [theirs, ours] = await Promise.all([
    helm(4, ['install', 'any', chart, '--dry-run=client'], values),
    dryRun(['-f', '-'], JSON.stringify(values)),
  ]);
  const expected = [
    /widgets.v1.example.com seems to name a version/,
    /"--qps 50" is one argument.*--FLAG=VALUE/,
    /--qsp=50 is not a flag/,
    /--webhook-address=:10250 .* webhook.port/,
    /podLabels: app.kubernetes.io\/name is ignored/,
  ].map((pattern) => expect.stringMatching(pattern));
  expect(theirs.stdout.match(/^WARNING: .*/gm)).toEqual(expected);
  expect(ours.stderr.match(/^warning: .*/gm)).toEqual(expected);
  expect(ours.stderr).toContain('did you mean --qps?');
});

test('args are checked against the flags that run has', () => {
  const { options } = createProgram({}).commands.find((command) => command.name() === 'run');
  expect(runFlags.toSorted()).toEqual(options.map((option) => option.name()).sort());
});

describe('the values', () => {
  const all = objectsFor(everyValue);

  test('a blank number or text is its default, a blank map is empty, and 0 is 0', () => {
    const { spec } = objectsFor({ replicas: null, image: null, resources: null })['Deployment/heirloom'];
    expect(spec.replicas).toBe(2);
    expect(spec.template.spec.containers[0].image).toBe(defaultValues.image);
    expect(spec.template.spec.containers[0].resources).toBeUndefined();
    expect(objectsFor({ replicas: 0 })['Deployment/heirloom'].spec.replicas).toBe(0);
  });

  test('commonLabels are on every object and pod, and in no selector', async () => {
    const values = { ...everyValue, commonLabels: { unit: 'a' } };
    const objects = documents((await dryRun(['--stock-image', '-f', '-'], JSON.stringify(values))).stdout);
    const pods = objects.flatMap(({ spec }) => spec?.template ?? []);
    expect([...objects, ...pods].filter(({ metadata }) => metadata.labels.unit !== 'a')).toEqual([]);
    expect(JSON.stringify(objects.map(({ spec }) => [spec?.selector, spec?.podSelector]))).not.toContain('unit');
  });

  test('serviceAccount.annotations reach the account', () => {
    expect(all['ServiceAccount/heirloom'].metadata.annotations).toEqual(everyValue.serviceAccount.annotations);
  });

  test('a built-in kind may name its version', () => {
    const roleFor = (kind) => objectsFor({ kinds: [kind] })['ClusterRole/heirloom'];
    expect(roleFor('deployments.v1.apps')).toEqual(roleFor('deployments.apps'));
  });

  test('reach the pods of the main process and of each shard', () => {
    const { priorityClassName, affinity, tolerations, nodeSelector, imagePullSecrets } = everyValue;
    for (const name of ['heirloom', 'heirloom-shard-one']) {
      const { metadata, spec } = podOf(all, name);
      expect(metadata.labels).toMatchObject(everyValue.podLabels);
      expect(metadata.annotations).toEqual(everyValue.podAnnotations);
      expect(spec).toMatchObject({ priorityClassName, affinity, tolerations, nodeSelector, imagePullSecrets });
      expect(spec.volumes).toContainEqual(everyValue.extraVolumes[0]);
      expect(spec.containers[0].volumeMounts).toContainEqual(everyValue.extraVolumeMounts[0]);
      expect(spec.containers[0].env).toEqual(everyValue.extraEnv);
      expect(spec.topologySpreadConstraints.map(({ labelSelector }) => labelSelector)).toEqual([
        all[`Deployment/${name}`].spec.selector,
        everyValue.topologySpreadConstraints[1].labelSelector,
      ]);
    }
  });

  test('podLabels cannot take a pod out of its Deployment', () => {
    const { labels } = podOf(objectsFor({ podLabels: { 'app.kubernetes.io/name': 'other' } })).metadata;
    expect(labels).toEqual({ 'app.kubernetes.io/name': 'heirloom' });
  });

  test('openshift leaves out the IDs, and nothing else', () => {
    const { runAsUser, runAsGroup, ...rest } = podOf(objectsFor({})).spec.securityContext;
    expect([runAsUser, runAsGroup]).toEqual([65532, 65532]);
    expect(podOf(all).spec.securityContext).toEqual(rest);
  });

  test("webhook.port moves the listener, the Service's target and the NetworkPolicy together", () => {
    const [{ args, ports }] = podOf(all).spec.containers;
    const [{ port, targetPort }] = all['Service/heirloom-webhook'].spec.ports;
    expect(port).toBe(443);
    expect(ports).toContainEqual({ name: targetPort, containerPort: 10260 });
    expect(args).toContain('--webhook-address=:10260');
    expect(all['NetworkPolicy/heirloom'].spec.ingress).toEqual([
      { ports: [{ protocol: 'TCP', port: 10260 }], from: everyValue.networkPolicy.webhookFrom },
      { ports: [{ protocol: 'TCP', port: 10261 }], from: everyValue.networkPolicy.metricsFrom },
    ]);
  });

  test('an empty networkPolicy.egress allows nothing', () => {
    const { spec } = objectsFor({ networkPolicy: { enabled: true, egress: [] } })['NetworkPolicy/heirloom'];
    expect(spec).toMatchObject({ policyTypes: ['Ingress', 'Egress'], egress: [] });
  });

  test('hostNetwork is for the pods that serve webhooks, which then roll without a spare node', () => {
    expect(podOf(all).spec).toMatchObject({ hostNetwork: true, dnsPolicy: 'ClusterFirstWithHostNet' });
    expect(all['Deployment/heirloom'].spec.strategy.rollingUpdate).toEqual({ maxSurge: 0, maxUnavailable: 1 });
    expect(podOf(all, 'heirloom-shard-one').spec.hostNetwork).toBeUndefined();
  });

  test("certManager mounts a whole Secret for the Service's name, and takes away the right to write Secrets", () => {
    const { spec } = all['Certificate/heirloom-webhook-tls'];
    const {
      volumes,
      containers: [{ args, volumeMounts }],
    } = podOf(all).spec;
    const { name } = volumes.find(({ secret }) => secret?.secretName === spec.secretName);
    const { mountPath, subPath } = volumeMounts.find((mount) => mount.name === name);
    expect(spec).toMatchObject({ dnsNames: ['heirloom-webhook.ops.svc'], issuerRef: everyValue.certManager.issuerRef });
    expect(args).toContain(`--webhook-cert-dir=${mountPath}`);
    // The kubelet never updates a subPath.
    expect(subPath).toBeUndefined();
    const onSecrets = all['Role/heirloom'].rules.filter(({ resources }) => resources.includes('secrets'));
    expect(onSecrets.flatMap(({ verbs }) => verbs)).toEqual(['get', 'list', 'watch']);
  });

  test('with no issuerRef, the certificate comes from an authority that a self-signed Issuer makes', () => {
    const own = objectsFor({ certManager: { enabled: true } });
    const issuerOf = ({ spec }) => own[`Issuer/${spec.issuerRef.name}`].spec;
    const { secretName } = issuerOf(own['Certificate/heirloom-webhook-tls']).ca;
    const authority = Object.values(own).find(({ spec }) => spec?.secretName === secretName);
    expect(authority.spec.isCA).toBe(true);
    expect(issuerOf(authority)).toEqual({ selfSigned: {} });
  });

  test('the ServiceMonitor reaches the metrics port of every pod, once', () => {
    const { selector, endpoints } = all['ServiceMonitor/heirloom'].spec;
    const has = (labels, wanted) => Object.entries(wanted).every(([key, value]) => labels[key] === value);
    const services = Object.values(all).filter(
      ({ kind, metadata }) => kind === 'Service' && has(metadata.labels, selector.matchLabels),
    );
    for (const name of ['heirloom', 'heirloom-shard-one']) {
      const { metadata, spec } = podOf(all, name);
      const ports = services
        .filter((service) => has(metadata.labels, service.spec.selector))
        .flatMap((service) => service.spec.ports);
      expect(ports).toMatchObject([{ name: endpoints[0].port, targetPort: 'metrics' }]);
      expect(spec.containers[0].ports).toContainEqual({ name: 'metrics', containerPort: 10261 });
    }
  });

  test('each shard has a Deployment and its Lease, and gets no admission request', () => {
    for (const shard of ['one', 'two']) {
      const name = `heirloom-shard-${shard}`;
      const { metadata, spec } = podOf(all, name);
      expect(spec.containers[0].args).toContain(`--shard=${shard}`);
      expect(metadata.labels).not.toMatchObject(all['Service/heirloom-webhook'].spec.selector);
      expect(all[`Role/${name}`].rules).toMatchObject([{ resources: ['leases'], resourceNames: [name] }]);
    }
  });

  test.each([
    ['pods', []],
    ['roles', ['escalate roles']],
    ['clusterroles', ['escalate clusterroles']],
    ['rolebindings', ['bind roles', 'bind clusterroles']],
    ['clusterrolebindings', ['bind clusterroles']],
    ['*.rbac.authorization.k8s.io', ['escalate roles', 'escalate clusterroles', 'bind roles', 'bind clusterroles']],
  ])('kinds: [%s] grants %j', (kind, expected) => {
    const { rules } = objectsFor({ kinds: [kind] })['ClusterRole/heirloom'];
    const rights = rules.map(({ verbs, resources }) => `${verbs} ${resources}`);
    expect(rights.filter((right) => /escalate|bind\b|impersonate/.test(right))).toEqual(expected);
  });
});

test('promtool passes the alerts, which are those of the PrometheusRule', async () => {
  const [file] = documents(readFileSync('examples/alerts.yaml', 'utf8'));
  expect(objectsFor(everyValue)['PrometheusRule/heirloom'].spec).toEqual(file);
  const { status, stdout, stderr } = await run(await promtool(), ['test', 'rules', 'examples/alerts.test.yaml']);
  expect(status, stdout + stderr).toBe(0);
  expect(file.groups[0].rules.filter(({ annotations }) => !annotations.description)).toEqual([]);
  const tested = readFileSync('examples/alerts.test.yaml', 'utf8');
  expect(file.groups[0].rules.filter(({ alert }) => !tested.includes(alert))).toEqual([]);
});

test('actionlint passes the release workflow, and shellcheck its scripts', async () => {
  const shellcheck = await condaTool('shellcheck=0.11', 'shellcheck');
  const args = ['-shellcheck', shellcheck, '.github/workflows/release.yaml'];
  expect(await run(await condaTool('actionlint=1.7', 'actionlint'), args)).toMatchObject({ status: 0, stdout: '' });
});
