// The lab's messages to the student. A plain script, so that it works before Jupyter has loaded, and from the disk.
globalThis.mcNotices ??= (() => {
  const shown = new Map();
  const { element } = mcDom;
  const stack = element("div", { id: "course-notices" });
  const voice = element("p", { id: "course-voice", role: "status" }); // for screen readers only

  function hide(name) {
    shown.get(name)?.remove();
    shown.delete(name);
  }

  // A notice replaces the last of its name. `actions` maps a button's text to what it does, or to a link's address.
  function show(name, text, { actions = {}, details = [], urgent = false } = {}) {
    if (shown.get(name)?.firstChild.textContent === text && !details.length) return;
    const controls = Object.entries(actions).map(([label, action]) =>
      typeof action === "string"
        ? element("a", { href: action, target: "_blank" }, label)
        : element("button", { type: "button", onclick: action }, label),
    );
    const notice = element("div", { id: `course-${name}`, role: urgent ? "alert" : "status" }, element("p", {}, text));
    notice.append(...details, element("div", { className: "course-actions" }, ...controls));
    hide(name);
    shown.set(name, notice);
    stack.append(notice);
    if (!stack.isConnected) document.body.append(stack, voice);
  }

  // A notice that the student closes.
  const tell = (name, text, actions = {}) => show(name, text, { actions: { ...actions, OK: () => hide(name) } });

  return { show, tell, hide, speak: (text) => voice.replaceChildren(text) };
})();
