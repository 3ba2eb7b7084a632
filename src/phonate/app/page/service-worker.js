// Keeps the page's own files, so that it opens with no connection. `site` is written above by phonate.
// Several sites may share one origin, so each names its caches after its own folder.
const prefix = `phonate ${self.registration.scope} `;
const current = prefix + site.version;
const kept = new Set(site.files.map((file) => new URL(file, self.registration.scope).href));

// One file with the wrong digest, as during an upload, fails the whole version. The browser tries at the next visit.
async function keepFiles() {
  const copies = await Promise.all(site.files.map(checkedCopy));
  const cache = await caches.open(current);
  await Promise.all(site.files.map((file, n) => cache.put(file, copies[n])));
}

async function checkedCopy(file) {
  const integrity = site.digests[file];
  const response = await fetch(file, { integrity, cache: "no-cache" }).catch(() => fetch(file, { integrity, cache: "reload" }));
  // Made anew, since a browser will not open a page from a response that was redirected.
  return new Response(await response.blob(), { headers: response.headers });
}

async function dropOlderFiles() {
  const older = (await caches.keys()).filter((name) => name.startsWith(prefix) && name !== current);
  await Promise.all(older.map((name) => caches.delete(name)));
}

// An export's graph and settings must be of one version, and a server's page must match its API.
async function respond(request, address) {
  const copy = await caches.match(address, { cacheName: current });
  if (copy && site.offlineFirst) return copy;
  return fetch(request).catch(() => copy ?? Response.error());
}

self.addEventListener("install", (event) => event.waitUntil(keepFiles()));
self.addEventListener("activate", (event) => event.waitUntil(dropOlderFiles()));
self.addEventListener("message", () => self.skipWaiting());
self.addEventListener("fetch", (event) => {
  const [address] = event.request.url.split(/[?#]/);
  if (event.request.method === "GET" && kept.has(address)) event.respondWith(respond(event.request, address));
});
