import type { JoinSpec } from '../../../api/link.ts';
import type { Join } from '../../links/join.ts';

/** Links by name. A join is written as in a MetadataLink wherever that form can express it, and as code elsewhere. */
export type BundledLinks = Readonly<Record<string, readonly (JoinSpec | Join)[]>>;

export const label = (key: string): string => `metadata.labels['${key}']`;
export const annotation = (key: string): string => `metadata.annotations['${key}']`;
