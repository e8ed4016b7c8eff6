// Runs in the lab's pages, before JupyterLite.
(() => {
  const lab = new URL(".", document.currentScript.src).href;
  const book = new URL("..", lab).href;

  // Jupyter takes a relative link for one of its own files, and a static site does not know its own
  // address until now. So links to the book get theirs as a sheet is fetched, and keep it in a download.
  const fetchAsUsual = window.fetch.bind(window);
  window.fetch = async (...request) => {
    const response = await fetchAsUsual(...request);
    if (!response.ok || !response.url.startsWith(`${lab}files/`)) return response;
    const notebook = (await response.text()).replaceAll("https://book.invalid/", book);
    return new Response(notebook, { headers: { "Content-Type": "application/json" } });
  };

  // The first start takes a while, and Jupyter shows little sign of it.
  function announceStart(app) {
    if (!location.href.startsWith(`${lab}notebooks/`)) return;
    const notice = Object.assign(document.createElement("div"), { id: "course-starting", role: "status" });
    notice.textContent = "Python is starting in your browser. The first time can take a minute.";
    document.body.append(notice);
    const watch = setInterval(() => {
      if (app.shell.currentWidget?.sessionContext?.session?.kernel?.status !== "idle") return;
      clearInterval(watch);
      notice.remove();
    }, 250);
  }

  // JupyterLite announces itself only by setting this global.
  Object.defineProperty(window, "jupyterapp", {
    configurable: true,
    set(app) {
      Object.defineProperty(window, "jupyterapp", { value: app });
      announceStart(app);
      app.commands.addCommand("course:book", {
        label: "The book",
        caption: "Open the book in a new tab",
        execute: () => void open(book),
      });
      app.commands.addCommand("course:download", {
        label: "Download",
        caption: "Download this notebook, to keep it or to hand it in",
        async execute() {
          const { context } = app.shell.currentWidget;
          await context.save(); // or the last few keystrokes would be missing
          await context.download();
        },
      });
    },
  });
})();
