import { accessSync, constants, mkdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Browser, chromium, firefox, type Page } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { run } from '../support/run.ts';

/** Without these, Chromium calls home as it starts. */
const offline = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--host-resolver-rules=MAP * ~NOTFOUND',
];

/** The same for Firefox. Playwright's own profile already turns off most of its updates and reports. */
const offlinePreferences = {
  'network.dns.disabled': true,
  'network.proxy.type': 0,
  'network.captive-portal-service.enabled': false,
  'dom.push.connection.enabled': false,
  'toolkit.telemetry.enabled': false,
  'app.update.auto': false,
  'app.normandy.enabled': false,
  'extensions.systemAddon.update.enabled': false,
  'dom.ipc.processPrelaunch.enabled': false,
};

const browsers = {
  Chromium: {
    programs: ['chromium', 'chromium-browser', 'google-chrome'],
    launch: (executablePath: string) => chromium.launch({ executablePath, args: offline }),
  },
  Firefox: {
    programs: ['firefox-esr', 'firefox'],
    // This channel drives an ordinary Firefox by WebDriver BiDi, in place of Playwright's own build. Playwright is
    // pinned for it: from 1.65 it sends emulation.setMediaFeaturesOverride, which Firefox 157 does not have yet.
    launch: (executablePath: string) =>
      firefox.launch({ executablePath, channel: 'moz-firefox', firefoxUserPrefs: offlinePreferences }),
  },
};
type BrowserName = keyof typeof browsers;
export const browserNames = Object.keys(browsers) as BrowserName[];

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function onPath(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(isExecutable);
}

/** The first of a browser's programs is also the name of its Debian package. */
async function findBrowser(name: BrowserName): Promise<string> {
  const { programs } = browsers[name];
  const setting = `HEIRLOOM_${name.toUpperCase()}`;
  const find = () => process.env[setting] || onPath(...programs);
  let log = '';
  if (!find() && process.getuid?.() === 0 && onPath('apt-get')) {
    const env = { DEBIAN_FRONTEND: 'noninteractive' };
    await run('apt-get', ['update'], { env });
    const install = ['-o', 'DPkg::Lock::Timeout=120', 'install', '--yes', '--no-install-recommends', programs[0]];
    log = (await run('apt-get', install, { env })).stderr;
  }
  const found = find();
  if (found) return found;
  throw new Error(
    `The map's tests need ${name}: run "sudo apt-get install ${programs[0]}", or set ${setting} to its path.\n${log}`,
  );
}

/**
 * Returns a way to open a file. A test fails if its page makes a request, or has an error or a CSP violation. There is
 * only one tab, since each would cost a process.
 */
export function useBrowser(name: BrowserName = 'Chromium') {
  let browser: Browser;
  let page: Page;
  let url = '';
  const faults: string[] = [];
  beforeAll(async () => {
    browser = await browsers[name].launch(await findBrowser(name));
    page = await browser.newPage();
    page.on('request', (request) => request.url().startsWith(url) || faults.push(`request: ${request.url()}`));
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  }, 400_000);
  afterEach(() => expect(faults.splice(0)).toEqual([]));
  afterAll(() => browser?.close());

  let visits = 0;
  return async (file: string, { hash = '', width = 1720, height = 1160 } = {}): Promise<Page> => {
    // With a new query, the page is loaded afresh even if only the hash differs.
    url = `${pathToFileURL(file).href}?${++visits}`;
    await page.setViewportSize({ width, height });
    await page.goto(url + hash);
    return page;
  };
}

/** With HEIRLOOM_SCREENSHOTS set to a folder, saves a picture there. In Firefox that would breach the page's CSP. */
export async function screenshot(page: Page, name: string): Promise<void> {
  const folder = process.env.HEIRLOOM_SCREENSHOTS;
  if (!folder || page.context().browser()?.browserType() !== chromium) return;
  mkdirSync(folder, { recursive: true });
  await page.screenshot({ path: join(folder, `${name}.png`) });
}

/** The accessible names of the cards in the document. */
export function cards(page: Page): Promise<string[]> {
  return page.getByRole('treeitem').evaluateAll((items) => items.map((item) => item.ariaLabel));
}

export function selected(page: Page): Promise<string | null> {
  return page.getByRole('treeitem', { selected: true }).getAttribute('aria-label');
}

export function panelText(page: Page): Promise<string | null> {
  return page.getByRole('complementary', { name: 'Explanation' }).textContent();
}

/** The cells of each row of one of the summary's tables, without its headings and bars. */
export function rowsOf(page: Page, name: string): Promise<string[][]> {
  return page
    .locator(`table[aria-label="${name}"] :is(tbody, tfoot) tr`)
    .evaluateAll((rows) =>
      rows.map((row) => [...row.querySelectorAll('th, td:not(.bar)')].map((cell) => cell.textContent)),
    );
}

/** The legend's chips, such as `Missing 3`. */
export function chips(page: Page): Promise<string[]> {
  return page.locator('.legend button').allTextContents();
}

export function stageText(page: Page): Promise<string | null> {
  return page.locator('[aria-label="Stage"] p').textContent();
}

export function press(page: Page, name: string | RegExp): Promise<void> {
  return page.getByRole('button', { name, exact: true }).click();
}
