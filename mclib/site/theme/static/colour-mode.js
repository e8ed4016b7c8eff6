// Sets data-theme on <html>: the reader's last choice, or else the system's.
(() => {
  const KEY = "multiclass-course:colour-mode";
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  let choice = mcStorage.get(KEY); // with storage blocked, a choice lasts for this page only

  function apply() {
    root.dataset.theme = choice ?? (system.matches ? "dark" : "light");
    document.querySelector(".colour-mode")?.setAttribute("aria-pressed", root.dataset.theme === "dark");
  }

  apply();
  system.addEventListener("change", apply);
  addEventListener("DOMContentLoaded", () => {
    apply();
    document.querySelector(".colour-mode")?.addEventListener("click", () => {
      choice = root.dataset.theme === "dark" ? "light" : "dark";
      apply();
      mcStorage.set(KEY, choice);
    });
  });
})();
