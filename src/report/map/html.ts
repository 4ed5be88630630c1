import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { printableLines } from '../../util/printable.ts';
import type { MapData } from './data.ts';

interface Assets {
  readonly script: string;
  readonly style: string;
}

/** The page's script and style, as built from ./page. */
export async function readAssets(packageRoot: string): Promise<Assets> {
  const read = (name: string): Promise<string> => readFile(join(packageRoot, 'dist', 'map', name), 'utf8');
  return { script: await read('main.js'), style: await read('main.css') };
}

const longestText = 2000;

/** Users' text as the page shows it: control and direction characters are spelled out, and a long text is cut. */
function shown(text: string): string {
  const rest = text.length - longestText;
  const cut = rest > 0 ? `${text.slice(0, longestText)}… and ${rest.toLocaleString('en')} more characters` : text;
  return printableLines(cut);
}

function hashSource(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}

/**
 * Makes one page that may load nothing and run only its own script. Users' text appears only in the JSON block, where
 * "<" is escaped so that the text cannot end the block. Trusted Types stop the script from making markup of it.
 */
export function toHtml(data: MapData, { script, style }: Assets): string {
  const json = JSON.stringify(data, (_, value) => (typeof value === 'string' ? shown(value) : value));
  const policy = [
    "default-src 'none'",
    `script-src ${hashSource(script)}`,
    `style-src ${hashSource(style)}`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join('; ');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Heirloom map</title>
<style>${style}</style>
</head>
<body>
<noscript>This map needs JavaScript. It needs no network.</noscript>
<script type="application/json" id="data">${json.replaceAll('<', '\\u003c')}</script>
<script>${script}</script>
</body>
</html>
`;
}
