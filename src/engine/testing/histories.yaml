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
- name: the members of a cycle wait for each other's locked key, which is also derived
  start:
    - {place: {second: 0}}
    - {labels: {a: x}, place: {parent: 0, boss: 0}}
    - {place: {second: 0}}
    - {place: {second: 0}}
    - {place: {second: 0}}
    - {place: {second: 0, boss: 0}}
    - {place: {}}
    - {place: {second: 0, boss: 0}}
    - {place: {second: 0, boss: 0}}
  policies:
    - {name: p, spec: {from: [{kind: Namespace}], through: [namespace-tree], rules: [{derive: {labels: {a: labels.a + 'd'}}, onConflict: Keep}]}}
  rounds:
    - - {op: apply, name: r, spec: {from: [{kind: Namespace}], through: [namespace-tree], rules: [{derive: {labels: {a: labels.a + 'd'}}, onConflict: Keep}]}}
    - - {op: apply, name: l, spec: {from: [{kind: Namespace}], through: [namespace-tree, namespace], rules: [{inherit: {labels: [a]}, onConflict: Overwrite, locked: true}]}}
    - - {op: move, ref: Namespace/n0, place: {parent: 1}}
      - {op: apply, name: p, spec: {from: [{kind: Namespace}], through: [namespace], rules: [{set: {labels: {a: y}}, onConflict: Keep}]}}
- name: a derived key is held in a cycle with a missing parent
  start:
    - {place: {}}
    - {labels: {a: x}, place: {second: 0, boss: 0}}
    - {place: {}}
    - {place: {boss: 0}}
    - {place: {boss: 0}}
    - {place: {}}
    - {place: {parent: 2}}
    - {place: {boss: 0}}
    - {place: {}}
  policies:
    - {name: p, spec: {from: [{kind: Gadget}, {kind: Namespace}], through: [namespace, namespace-tree, owner, boss], rules: [{inherit: {labels: [a, b], rename: {a: b}}, onConflict: Keep}, {set: {annotations: {a: x}}, onConflict: Keep, exclude: [{kind: Namespace}]}]}}
    - {name: r, spec: {from: [{kind: Namespace}], through: [namespace, namespace-tree, owner, boss], rules: [{inherit: {labels: [a]}, onConflict: Keep, to: [{kind: Namespace}]}]}}
  rounds:
    - - {op: toggle, ref: Widget/n1/w0}
    - - {op: apply, name: r, spec: {from: [{kind: Namespace}], through: [namespace, namespace-tree, owner, boss], rules: [{derive: {labels: {a: labels.a + 'd'}}, onConflict: Keep}, {inherit: {labels: [a]}, onConflict: Keep, fallback: true}, {inherit: {labels: [a], into: Annotations}, onConflict: Keep}]}}
      - {op: edit, ref: Namespace/n0, field: labels, key: a, value: null}
- name: a link that no policy follows any more would close a cycle
  start:
    - {place: {}}
    - {place: {parent: 2}}
    - {place: {second: 0, boss: 0}}
    - {place: {boss: 0}}
    - {place: {}}
    - {labels: {a: x}, place: {parent: 0}}
    - {place: {second: 0, boss: 0}}
    - {place: {parent: 1}}
    - {place: {second: 0}}
  policies:
    - {name: n1/t, spec: {from: [{kind: Namespace}], through: [namespace, namespace-tree, owner, boss], rules: [{inherit: {labels: [a]}, onConflict: Keep}]}}
    - {name: n1/t, spec: {from: [{kind: Widget}], through: [owner, boss], rules: [{inherit: {labels: [a]}, onConflict: Keep, exclude: [{kind: Namespace}]}, {derive: {labels: {a: labels.a + 'd'}}, onConflict: Overwrite}, {set: {labels: {a: x}}, onConflict: Keep, to: [{kind: Namespace}]}]}}
  rounds:
    - - {op: move, ref: Namespace/n2, place: {second: 0, boss: 5}}
- name: an expression in a cycle reads a value that has just been given back
  start:
    - {place: {boss: 0}}
    - {place: {boss: 0}}
    - {place: {}}
    - {place: {second: 0}}
    - {place: {parent: 2}}
    - {place: {second: 0}}
    - {annotations: {a: x}, place: {boss: 0}}
    - {place: {}}
    - {place: {second: 0}}
  policies:
    - {name: q, spec: {from: [{kind: Gadget}], through: [namespace-tree], rules: [{derive: {labels: {b: labels.a}, annotations: {a: labels.b}}, onConflict: Exclusive}]}}
    - {name: p, spec: {from: [{kind: Namespace}], through: [namespace, namespace-tree, owner, boss], rules: [{derive: {labels: {a: labels.a + 'd'}}, onConflict: Keep}]}}
  rounds:
    - - {op: apply, name: q, spec: {from: [{kind: Namespace}], through: [namespace, namespace-tree, owner, boss], rules: [{derive: {annotations: {b: annotations.a + '-' + labels.b}}, onConflict: Keep}, {inherit: {labels: [a, b], rename: {a: b, b: a}}, onConflict: Keep}]}}
      - {op: edit, ref: Namespace/n1, field: labels, key: a, value: x}
- name: two expressions compute one key while it is held
  start:
    - {place: {second: 0}}
    - {place: {}}
    - {place: {}}
    - {place: {second: 0, boss: 0}}
    - {place: {boss: 0}}
    - {labels: {a: z, b: z}, place: {}}
    - {place: {second: 0, boss: 0}}
    - {place: {}}
    - {place: {}}
  policies:
    - {name: p, spec: {from: [{kind: "*"}], through: [namespace, boss], rules: [{derive: {labels: {a: object.metadata.labels.b}}, onConflict: Overwrite}, {derive: {labels: {a: labels.a + 'd'}}, onConflict: Overwrite, to: [{kind: "*"}]}]}}
    - {name: n1/t, spec: {from: [{kind: Namespace}], through: [namespace, namespace-tree, owner, boss], rules: [{inherit: {labels: [a]}, onConflict: Keep, to: [{kind: Namespace}]}]}}
  rounds:
    - - {op: toggle, ref: Namespace/n1}
- name: a key that is derived in a cycle gets the value that a tenant offers
  start:
    - {place: {}}
    - {place: {parent: 7, second: 0}}
    - {place: {}}
    - {place: {second: 0, boss: 0}}
    - {place: {}}
    - {place: {second: 0}}
    - {place: {second: 0}}
    - {place: {second: 0}}
    - {place: {boss: 0}}
  policies:
    - {name: n1/t, spec: {from: [{kind: Namespace}], through: [namespace, namespace-tree, owner, boss], rules: [{set: {labels: {b: x}}, onConflict: KeepSources, exclude: [{kind: Namespace}]}, {set: {labels: {a: x}}, onConflict: Keep}]}}
    - {name: p, spec: {from: [{kind: "*"}], through: [namespace, namespace-tree, owner, boss], rules: [{derive: {labels: {b: labels.a}, annotations: {a: labels.b}}, onConflict: Exclusive}, {inherit: {labels: ["*"], annotations: ["*"]}, onConflict: Keep}]}}
  rounds:
    - - {op: edit, ref: Widget/n1/w0, field: labels, key: b, value: z}
      - {op: apply, name: q, spec: {from: [{kind: Namespace}], through: [namespace, namespace-tree, owner, boss], rules: [{derive: {labels: {a: labels.a + 'd'}}, onConflict: Keep, exclude: [{kind: Namespace}]}]}}
