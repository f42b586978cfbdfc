// What an exported page says until its scene shows. It is no module, so that it runs from a file:// address too.

document.getElementById("panes")?.append(
  Object.assign(document.createElement("p"), {
    id: "starting",
    className: "notice",
    role: "alert",
    textContent:
      location.protocol === "file:"
        ? "A browser will not run this page from the disk. Put its folder on a web host, or run “python3 -m http.server --bind 127.0.0.1” in it and open http://127.0.0.1:8000/."
        : "Loading the simulation…",
  }),
);
