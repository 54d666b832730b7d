// What the tests of the pages share. PTOOL names the binary, and CHROMIUM the browser if it is not on PATH.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { after } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const folder = mkdtempSync(join(tmpdir(), 'ptool-page-'));
/** Text that runs or fetches something if a page takes it for markup. */
export const hostile = `</script><img src=x onerror="console.error('ran')"><!--&amp;'`;

const binary = process.env.PTOOL ?? join(root, 'build', 'ptool');
const offline = ['--disable-quic', '--disable-background-networking', '--disable-component-update', '--disable-sync'];
const onPath = process.env.PATH.split(delimiter).map((each) => join(each, 'chromium'));
const browser = await chromium.launch({
  executablePath: process.env.CHROMIUM ?? onPath.find(existsSync),
  args: offline,
});

after(async () => {
  await browser.close();
  rmSync(folder, { recursive: true });
});

/** Runs in the tests' folder, and returns its standard output. Throws unless it succeeds. */
export function ptool(...words) {
  return execFileSync(binary, words, { cwd: folder, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 28 });
}

export function write(name, content) {
  writeFileSync(join(folder, name), content);
  return name;
}

/** Opens a file of the tests' folder for `use`, and fails if the page logs an error or asks for anything else. */
export async function withPage(name, use, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
  const url = pathToFileURL(join(folder, name)).href;
  const faults = [];
  page.on('console', (message) => ['error', 'warning'].includes(message.type()) && faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('request', (request) => request.isNavigationRequest() || faults.push(`asked for ${request.url()}`));
  try {
    await page.goto(url);
    assert.deepEqual(faults, []);
    await use(page);
    assert.deepEqual(faults, []);
  } finally {
    await page.close();
  }
}
