import { writeFileSync } from 'node:fs';
import type { Browser, LaunchOptions } from 'playwright-core';
import { InputError, messageOf } from '../model/errors.js';
import { findChromium } from './find-chromium.js';

export interface Launcher {
  launch(): Promise<Browser>;
  isSingleProcess: boolean;
}

/**
 * The browser has no network of its own. No name or address resolves, and WebRTC, which would not ask, gets no UDP.
 * So whatever `Traffic` does not answer goes nowhere: WebSockets, popups, preconnects, and Chromium's own calls home.
 */
const OFFLINE = [
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--no-proxy-server',
  '--disable-quic',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
];

/** An image that is not asked for, unlike one that is refused, makes no script swap it for a placeholder. */
const NO_IMAGES = '--blink-settings=imagesEnabled=false';

/**
 * Each window would otherwise load the pages of its address bar, and each navigation build a new frame. Without those,
 * a tab takes a quarter of the CPU time and a page less than half. Chromium reads only the last such list, so the
 * later lines repeat what matters of Playwright's.
 */
const NEEDLESS_FEATURES = [
  'WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,SpareRendererForSitePerProcess,RenderDocument',
  'HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,PaintHolding,DestroyProfileOnBrowserClose,AvoidUnnecessaryBeforeUnloadCheckSync',
  'AvoidCorsURLLoaderRestartOnRedirect,LensOverlay,MediaRouter,OptimizationHints,AimEnabled,Translate',
];

/** Nobody sees the pixels. WebGL still works, in software. */
const LEAN = ['--disable-gpu-compositing', `--disable-features=${NEEDLESS_FEATURES.join()}`];

/** Lambda allows neither the sandbox nor child processes of the kind that Chromium starts. */
const IN_LAMBDA = ['--single-process', '--no-zygote', '--in-process-gpu', '--disable-webgl'];

/** Finds what rendering needs, or says how to get it. Nothing is started yet. */
export async function findLauncher(setting: string | undefined): Promise<Launcher> {
  const { chromium } = await import('playwright-core').catch(lacks('playwright-core'));
  const isLambda = process.env.AWS_LAMBDA_FUNCTION_NAME !== undefined && setting === undefined;
  const place: LaunchOptions = isLambda
    ? { executablePath: await unpackLambdaBuild(), args: IN_LAMBDA, chromiumSandbox: false }
    : // As root, Chromium does not start with its sandbox.
      { executablePath: findChromium(setting, chromium.executablePath()), chromiumSandbox: process.getuid?.() !== 0 };
  const options: LaunchOptions = {
    ...place,
    args: [...(place.args ?? []), ...OFFLINE, ...LEAN, NO_IMAGES],
    ignoreDefaultArgs: ['--disable-popup-blocking'],
    env: Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('AWS_'))),
    // A signal stops the crawl, which then closes the browser.
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
  };
  let hasStarted = false;
  async function launch(): Promise<Browser> {
    try {
      const browser = await chromium.launch(options);
      hasStarted = true;
      return browser;
    } catch (error) {
      // A program that has started before was only killed this time, which costs its page an attempt.
      if (hasStarted) throw error;
      throw new InputError(`${place.executablePath} does not start as Chromium: ${causeOf(messageOf(error))}`);
    }
  }
  return { launch, isSingleProcess: isLambda };
}

async function unpackLambdaBuild(): Promise<string> {
  const { default: build } = await import('@sparticuz/chromium').catch(lacks('@sparticuz/chromium'));
  const program = await build.executablePath();
  // Some builds crash as they close, and one core dump of 350 MB fills Lambda's /tmp.
  const starter = `${program}-${process.pid}.sh`;
  writeFileSync(starter, `#!/bin/sh\nulimit -c 0\nexec "\${0%-*}" "$@"\n`, { mode: 0o755 });
  return starter;
}

function lacks(name: string): (error: NodeJS.ErrnoException) => never {
  return (error) => {
    if (error.code !== 'ERR_MODULE_NOT_FOUND') throw error;
    throw new InputError(`Rendering needs a package that is not installed. Run: npm install ${name}`);
  };
}

/** Playwright's message goes on with the whole command line and log. */
function causeOf(message: string): string {
  if (!/sandboxing failed|no usable sandbox/i.test(message)) return message.split('\n', 1).join('');
  return "it cannot set up its sandbox. Install your system's own package (on Debian, with chromium-sandbox).";
}
