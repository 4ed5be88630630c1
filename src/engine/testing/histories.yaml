# Histories that random seeds have found, for histories.test.ts. `start` has one item for each of its objects.
- name: a plan evaluates a cycle that the backlog has half read
  mostInOneStep: 3
  start:
    - {place: {}}
    - {place: {parent: 0, second: 0, boss: 0}}
    - {place: {second: 0}}
    - {place: {second: 0, boss: 0}}
    - {place: {parent: 6}}
    - {place: {boss: 0}}
    - {labels: {a: x}, place: {second: 0}}
    - {place: {boss: 0}}
    - {place: {}}
  policies:
    - name: p
      spec:
        from: [{kind: Gadget}]
        through: [namespace, namespace-tree, owner, boss]
        rules:
          - {inherit: {labels: [a]}, onConflict: Exclusive}
          - {inherit: {labels: [a]}, onConflict: Keep}
  rounds: []
- name: a write arrives while a cycle with a derived key is being decided
  mostInOneStep: 1
  start:
    - {place: {parent: 5}}
    - {place: {second: 0}}
    - {place: {parent: 0, second: 0}}
    - {place: {}}
    - {place: {}}
    - {place: {second: 0}}
    - {place: {boss: 0}}
    - {place: {second: 0}}
    - {labels: {a: x}, place: {parent: 0, boss: 0}}
  policies:
    - name: r
      spec:
        from: [{kind: Namespace}]
        through: [namespace, namespace-tree, owner, boss]
        rules:
          - {derive: {labels: {a: labels.a + 'd'}}, onConflict: Keep, exclude: [{kind: Namespace}]}
          - {set: {labels: {a: x}}, onConflict: Keep}
    - name: q
      spec:
        from: [{kind: "*"}, {kind: Namespace}]
        through: [owner]
        rules:
          - {inherit: {labels: [a]}, onConflict: Keep, exclude: [{kind: Namespace}]}
    - name: p
      spec:
        from: [{kind: "*"}]
        through: [namespace-tree]
        rules:
          - {set: {labels: {a: y}}, onConflict: Overwrite, to: [{kind: "*"}]}
          - {derive: {labels: {a: labels.a + 'd'}}, onConflict: Keep}
  rounds:
    - - {op: apply, name: p, spec: {from: [{kind: Gadget}], through: [owner], rules: [{set: {labels: {a: y}}, onConflict: KeepSources}]}}
      - {op: edit, ref: Namespace/n0, field: labels, key: a, value: null}
- name: a source in a cycle derives a key from a tenant's value, and hands it on renamed
  start:
    - {place: {second: 0}}
    - {place: {}}
    - {place: {second: 0}}
    - {place: {second: 0}}
    - {place: {}}
    - {place: {second: 0}}
    - {labels: {b: x}, place: {second: 2, boss: 0}}
    - {place: {second: 0}}
    - {place: {second: 0}}
  policies:
    - name: p
      spec:
        from: [{kind: Namespace}]
        through: [namespace, namespace-tree]
        rules:
          - {derive: {labels: {b: labels.a}, annotations: {a: labels.b}}, onConflict: Exclusive}
    - name: n1/t
      spec:
        from: [{kind: Namespace}]
        through: [namespace, namespace-tree, owner, boss]
        rules:
          - {derive: {labels: {a: object.metadata.labels.b}}, onConflict: Keep}
          - {inherit: {labels: [a]}, onConflict: Keep, to: [{kind: Namespace}]}
    - name: q
      spec:
        from: [{selector: {matchLabels: {b: x}}}]
        through: [owner]
        rules:
          - {inherit: {labels: [a, b], rename: {a: b, b: a}}, onConflict: Keep}
  rounds: []
- name: a tenant's Exclusive rule bars the fallback that a cluster policy derives from
  play: tame
  start:
    - {place: {}}
    - {place: {second: 0}}
    - {place: {}}
    - {place: {boss: 0}}
    - {place: {}}
    - {place: {second: 0}}
    - {place: {second: 0}}
    - {place: {second: 0}}
    - {place: {second: 0}}
  policies:
    - name: p
      spec:
        from: [{kind: Namespace}]
        through: [namespace, namespace-tree, owner, boss]
        rules:
          - {inherit: {labels: [a]}, onConflict: Keep}
  rounds:
    - - {op: apply, name: q, spec: {from: [{kind: Namespace}], through: [namespace, boss], rules: [{inherit: {labels: [a]}, onConflict: Keep, fallback: true}]}}
      - {op: apply, name: n1/t, spec: {from: [{kind: Namespace}], through: [namespace, boss], rules: [{inherit: {labels: [a]}, onConflict: Exclusive, to: [{kind: Widget}]}]}}
      - {op: restart}
    - - {op: edit, ref: Namespace/n1, field: labels, key: a, value: x}
      - {op: apply, name: p, spec: {from: [{kind: Namespace}], through: [namespace], rules: [{derive: {labels: {a: labels.a + 'd'}}, onConflict: Keep}]}}
      - {op: edit, ref: Namespace/n0, field: labels, key: a, value: null}
- name: a tenant takes a key over from a deleted policy during a staged approval
  play: braked
  pauses: [{}, {}, {}, {approval: {name: p, namespace: n1}}]
  start:
    - {annotations: {a: x}, place: {second: 0}}
    - {annotations: {a: ""}, place: {parent: 0}}
    - {labels: {a: ""}, place: {parent: 3}}
    - {place: {}}
    - {place: {second: 0}}
    - {place: {}}
    - {place: {second: 0, boss: 0}}
    - {place: {second: 0}}
    - {place: {second: 0}}
  policies:
    - name: p
      spec:
        from: [{kind: Namespace}]
        through: [namespace, namespace-tree, owner, boss]
        rules:
          - {inherit: {labels: [a], annotations: [a], into: Labels}, onConflict: Exclusive}
    - name: r
      spec:
        from: [{kind: Namespace}]
        through: [namespace, namespace-tree, owner, boss]
        rules:
          - {derive: {labels: {a: labels.a + 'd'}}, onConflict: Keep, exclude: [{kind: Namespace}]}
  rounds:
    - - {op: skip, ref: Namespace/n0, key: null}
    - - {op: end, name: p}
      - {op: apply, name: n1/t, spec: {from: [{kind: Namespace}], through: [namespace, namespace-tree, owner, boss], rules: [{inherit: {labels: [a], annotations: [a], into: Labels}, onConflict: Keep}]}}
      - {op: restart}
    - - {op: move, ref: Namespace/n0, place: {}}
