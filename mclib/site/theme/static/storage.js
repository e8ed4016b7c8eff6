// localStorage without its errors: a browser may block it, and it may be full.
globalThis.mcStorage ??= (() => {
  function attempt(action, otherwise) {
    try {
      return action();
    } catch {
      return otherwise;
    }
  }
  const entries = () => attempt(() => Object.entries(localStorage), []);

  return {
    get: (key) => attempt(() => localStorage.getItem(key), null),
    // Returns whether the value is stored.
    set: (key, value) => attempt(() => localStorage.setItem(key, value), false) !== false,
    remove: (key) => attempt(() => localStorage.removeItem(key)),
    // The entries whose keys start with `prefix`, each as the rest of its key and its value.
    under: (prefix) => entries().filter(([key]) => key.startsWith(prefix)).map(([key, value]) => [key.slice(prefix.length), value]),
  };
})();
