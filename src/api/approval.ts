// The value of the annotation heirloom.dev/approve: `ID`, or `ID=NAMESPACE,NAMESPACE` for a part of what waits.

export interface Approval {
  /** With shards, what waits has an id from each, and they are joined by dots. */
  readonly id: string;
  readonly namespaces?: readonly string[] | undefined;
}

export function parseApproval(text: string | undefined): Approval | undefined {
  const [id, namespaces] = text?.trim().split('=') ?? [];
  return id ? { id: id.trim(), namespaces: namespaces?.split(/[\s,]+/).filter(Boolean) } : undefined;
}

/** Whether an approval names this wait, or one shard's part of it. */
export function namesWait(approval: Approval, id: string): boolean {
  const approved = approval.id.split('.');
  return id.split('.').some((part) => approved.includes(part));
}

export function formatApproval({ id, namespaces }: Approval): string {
  return namespaces ? `${id}=${namespaces.join(',')}` : id;
}
