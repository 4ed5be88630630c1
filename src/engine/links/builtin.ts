// The joins that the MetadataLink form cannot express, or that every object takes part in.
import { localCluster } from '../../api/names.ts';
import { parsePath } from '../../api/path.ts';
import { isKind, kinds } from '../../model/type.ts';
import { type Subject, valuesAt } from '../match/read.ts';
import type { Observed, Owner } from '../objects/observed.ts';
import { type Join, keyFrom } from './join.ts';

const always = (): boolean => true;

function refersTo(owner: Owner, { type, name }: Observed): boolean {
  return owner.name === name && isKind(type, owner);
}

const owners = {
  naming: 'named',
  parentType: always,
  childType: always,
  leads: (parent, child) => child.object.owners.some((owner) => owner.controller && refersTo(owner, parent.object)),
} satisfies Partial<Join>;

export const ownerByUid: Join = {
  ...owners,
  parentKeys: ({ object }) => (object.uid ? [object.uid] : []),
  childKeys: ({ object }) => object.owners.map((owner) => owner.uid),
  // Like the garbage collector, this ignores an owner in another namespace.
  accepts: ({ object: parent }, { object: child }) =>
    parent.type.cluster === child.type.cluster &&
    (parent.namespace === '' || parent.namespace === child.namespace) &&
    child.owners.some((owner) => owner.uid === parent.uid && refersTo(owner, parent)),
};

/** Objects in files have no UIDs. */
export const ownerByName: Join = {
  ...owners,
  parentKeys: ({ object: { type, namespace, name } }) => [keyFrom(type.group, type.kind, namespace, name)],
  childKeys: ({ object }) =>
    object.owners.flatMap(({ group, kind, name }) =>
      [object.namespace, ''].map((namespace) => keyFrom(group, kind, namespace, name)),
    ),
};

/** The key under which the `namespace` link indexes a namespace and the objects in it. */
export function namespaceKey(cluster: string, namespace: string): string {
  return cluster === localCluster ? namespace : keyFrom(cluster, namespace);
}

export const namespaceJoin: Join = {
  naming: 'named',
  parent: kinds.namespace,
  parentType: (type) => isKind(type, kinds.namespace),
  childType: always,
  parentKeys: ({ object }) => [namespaceKey(object.type.cluster, object.name)],
  childKeys: ({ object }) => (object.namespace ? [namespaceKey(object.type.cluster, object.namespace)] : []),
};

const claimTemplateNames = parsePath('spec.volumeClaimTemplates[*].metadata.name');

/** A StatefulSet's claims are named `<template>-<set>-<ordinal>`, and outlive a scale-down. */
export const statefulSetClaims: Join = {
  naming: 'implied',
  parent: kinds.statefulSet,
  child: kinds.claim,
  parentType: (type) => isKind(type, kinds.statefulSet),
  childType: (type) => isKind(type, kinds.claim),
  reads: (type) => (isKind(type, kinds.statefulSet) ? [claimTemplateNames] : []),
  leads: always,
  parentKeys(subject) {
    const { type, namespace, name } = subject.object;
    return valuesAt(subject, claimTemplateNames).map((template) =>
      keyFrom(type.cluster, namespace, `${template}-${name}`),
    );
  },
  childKeys({ object: { type, namespace, name } }) {
    const stem = /^(.+)-\d+$/.exec(name)?.[1];
    return stem === undefined ? [] : [keyFrom(type.cluster, namespace, stem)];
  },
};

function nameKeys({ object: { type, namespace, name } }: Subject): string[] {
  return [keyFrom(type.group, type.kind, namespace, name)];
}

export const sameName: Join = {
  naming: 'implied',
  crosses: true,
  parentType: (type, child) => type.cluster === localCluster && (!child || isKind(type, child)),
  childType: (type) => type.cluster !== localCluster,
  parentKeys: nameKeys,
  childKeys: nameKeys,
};
