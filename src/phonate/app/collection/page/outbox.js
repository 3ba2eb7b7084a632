// Recordings that the server has not yet called saved. They outlast a reload, and leave the phone once it has.

// A browser may refuse its storage, as in a private window. The page then holds the only copy, and says so.
const inPage = new Map();
window.addEventListener("beforeunload", (event) => inPage.size && event.preventDefault());

async function inStorage(mode, act) {
  const database = await new Promise((resolve, reject) => {
    const opening = indexedDB.open("phonate-outbox");
    opening.onupgradeneeded = () => opening.result.createObjectStore("attempts", { keyPath: "label.key" });
    opening.onsuccess = () => resolve(opening.result);
    opening.onerror = () => reject(opening.error);
  });
  return new Promise((resolve, reject) => {
    const transaction = database.transaction("attempts", mode, { durability: "strict" });
    const request = act(transaction.objectStore("attempts"));
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  }).finally(() => database.close());
}

export async function put(attempt) {
  inPage.set(attempt.label.key, attempt);
  await inStorage("readwrite", (attempts) => attempts.put(attempt)).then(
    () => inPage.delete(attempt.label.key),
    () => {},
  );
}

export async function remove({ label }) {
  if (!inPage.delete(label.key)) await inStorage("readwrite", (attempts) => attempts.delete(label.key));
}

/** Those for which `wanted` is true, the oldest first. A clinic's phone may hold several people's. */
export async function waiting(wanted) {
  const stored = await inStorage("readonly", (attempts) => attempts.getAll()).catch(() => []);
  return [...stored, ...inPage.values()].filter(wanted).sort((one, other) => one.recordedAt - other.recordedAt);
}

export const outlastsPage = () => !inPage.size;
