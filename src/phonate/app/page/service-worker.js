// Keeps the page's own files, so that it opens with no connection. `site` is written above by phonate.
// Several sites may share one origin, so each names its caches after its own folder.
const prefix = `phonate ${self.registration.scope} `;
const current = prefix + site.version;
const kept = new Set(site.files.map((file) => new URL(file, self.registration.scope).href));

async function keepFiles() {
  const cache = await caches.open(current);
  await cache.addAll(site.files.map((file) => new Request(file, { cache: "no-cache" })));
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
self.addEventListener("fetch", (event) => {
  const [address] = event.request.url.split(/[?#]/);
  if (event.request.method === "GET" && kept.has(address)) event.respondWith(respond(event.request, address));
});
