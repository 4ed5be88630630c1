// The same objects in each form that `render` is given at scale, for the benchmark and the test of memory.
import { parse } from 'yaml';

const deployment = (name: string) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
  labels:
    app: ${name}
spec:
  replicas: 2 # one a zone
  selector:
    matchLabels:
      app: ${name}
  template:
    metadata:
      labels:
        app: ${name}
    spec:
      containers:
        - name: app
          image: example.com/${name}:1.4.2
          ports:
            - containerPort: 8080
          envFrom:
            - configMapRef:
                name: ${name}
          resources:
            requests: {cpu: 100m, memory: 128Mi}
`;
const service = (name: string) => `apiVersion: v1
kind: Service
metadata:
  name: ${name}
spec:
  selector:
    app: ${name}
  ports:
    - port: 80
      targetPort: 8080
`;
const configMap = (name: string) => `apiVersion: v1
kind: ConfigMap
metadata:
  name: ${name}
data:
  LOG_LEVEL: info
  UPSTREAM: "http://${name}:80"
`;

/** Repeats one app's three texts, with a name for each app in place of `NAME`. */
function repeated(size: number, texts: readonly string[]): string[] {
  return Array.from({ length: size }, (_, index) =>
    (texts[index % 3] ?? '').replaceAll('NAME', `app-${Math.floor(index / 3)}`),
  );
}

const plain = [deployment('NAME'), service('NAME'), configMap('NAME')];
const anchored = plain.map((text) =>
  text
    .replace('name: NAME', 'name: &name NAME')
    .replace('  labels:\n', '  labels: &labels\n')
    .replace(/(matchLabels| {4}labels):\n +app: NAME/g, '$1: *labels')
    .replace(/(?<=\n {4}app|\n {16}name): NAME/g, ': *name'),
);
/** The quick reader leaves this entry to the library. */
const folded = plain.map((text) =>
  text.replace('metadata:\n', 'metadata:\n  annotations:\n    note: >-\n      Ask the\n      shop.\n'),
);

function yamlList(size: number, texts: readonly string[]): string {
  const items = texts.map((text) => `- ${text.replace(/\n(?=.)/g, '\n  ')}`);
  return `apiVersion: v1\nitems:\n${repeated(size, items).join('')}kind: List\n`;
}

/** As `kubectl get -o json` writes it, with an indent of 4. */
function jsonList(size: number, indent: number): string {
  const list = (items: unknown[]) => JSON.stringify({ apiVersion: 'v1', items, kind: 'List' }, null, indent);
  const [head = '', tail = ''] = list([0]).split(/\s*0/);
  const items = plain.map((text) => list([parse(text)]).slice(head.length, -tail.length));
  return `${head}${repeated(size, items).join(',')}${tail}\n`;
}

export const forms = {
  'Separate YAML documents': (size: number) => repeated(size, plain).join('---\n'),
  'One YAML `List`': (size: number) => yamlList(size, plain),
  'One JSON `List`': (size: number) => jsonList(size, 4),
  'One JSON `List` on one line': (size: number) => jsonList(size, 0),
  'Documents with anchors': (size: number) => repeated(size, anchored).join('---\n'),
  'One YAML `List` with anchors': (size: number) => yamlList(size, anchored),
  'One YAML `List` with folded scalars': (size: number) => yamlList(size, folded),
};
