// A cluster's nodes, which of them has the open world, and moving it. A standalone server has no such panel.

import { call, request, worldPath } from "../api.js";
import { button, byId, element, field, menu, messageOf, section, setChoices } from "../dom.js";
import { count } from "../format.js";

/** @typedef {{name: string, state: "up" | "draining" | "down", worlds: number, threads: number, busy: number, memory_mb: number}} Member */
/** @typedef {{clustered: boolean, node: string, nodes: Member[], store: {name: string, leader: boolean, current: boolean}[]}} Cluster */
/** @typedef {{active: {id: string} | null, on: (changes: ("worlds" | "settings")[], listener: () => void) => void}} Page */

const POLL_MS = 1000;
const pause = () => new Promise((resolve) => setTimeout(resolve, POLL_MS));

/** @returns {Promise<Cluster | null>} null if the server is no node of one */
async function findCluster() {
  for (; ; await pause()) {
    try {
      const cluster = await request("GET", "/cluster");
      return cluster.clustered ? cluster : null;
    } catch (error) {
      if (error instanceof Error && error.cause === 404) return null;
    }
  }
}

/** @type {(member: Member, cluster: Cluster, owner: string) => HTMLElement} */
function describe({ name, state, worlds, threads, busy, memory_mb }, cluster, owner) {
  const replica = cluster.store.find((server) => server.name === name);
  const load = [
    count(worlds, "world", "worlds"),
    `${Math.round(100 * busy)}% of ${count(threads, "thread", "threads")}`,
    `${memory_mb.toLocaleString("en")} MB`,
  ];
  const roles = [
    name === owner && "has this world",
    replica?.leader ? "leads the store" : replica && !replica.current && "its replica is behind",
    name === cluster.node && "serves this page",
  ].filter(Boolean);
  return element(
    "li",
    { className: "tile node", ariaCurrent: String(name === owner) },
    element("div", { className: "line" }, element("h3", {}, name), element("span", { className: state }, state)),
    ...(state === "down"
      ? []
      : [element("meter", { value: busy, ariaLabel: "Load" }), element("p", { className: "quiet" }, load.join(" · "))]),
    element("p", { hidden: roles.length === 0 }, roles.join(" · ")),
  );
}

/** @param {Page} page */
export async function addCluster(page) {
  const place = byId("panels").appendChild(document.createComment("")); // later panels are added during the wait
  const found = await findCluster();
  if (!found) return;
  let cluster = found;
  /** The open world, and its node if that is known. */
  let open = { id: "", owner: "" };
  let isMoving = false;

  const trouble = element("p", { className: "fault", hidden: true });
  const list = element("ul", { className: "nodes" });
  const storeLeader = element("p", { className: "quiet" });
  const target = menu("Node to move to", [], () => {});
  const move = button("Move", async () => {
    const { id } = open;
    isMoving = true;
    draw();
    try {
      const { node } = await call("POST", `${worldPath(id)}/migrate`, { node: target.value });
      if (id === open.id) open = { id, owner: node };
    } finally {
      isMoving = false;
      draw();
    }
  });
  const mover = element("div", { className: "line" }, field("Move to", target), move);
  const panel = section("Cluster", true, trouble, list, storeLeader, mover);
  place.replaceWith(panel);

  let drawn = "";
  function draw() {
    const now = JSON.stringify([cluster, open.owner]);
    if (now !== drawn) list.replaceChildren(...cluster.nodes.map((member) => describe(member, cluster, open.owner)));
    drawn = now;
    const leader = cluster.store.find((server) => server.leader);
    storeLeader.textContent = leader ? `The store is led by ${leader.name}.` : "The store has no leader.";
    storeLeader.hidden = cluster.store.length === 0 || cluster.nodes.some(({ name }) => name === leader?.name);
    const chosen = target.value;
    const others = cluster.nodes.filter(({ name, state }) => state === "up" && name !== open.owner);
    setChoices(
      target,
      others.map(({ name }) => [name, name]),
    );
    if (others.some(({ name }) => name === chosen)) target.value = chosen;
    move.disabled = isMoving || others.length === 0;
    mover.hidden = open.id === "";
  }

  async function readNodes() {
    try {
      cluster = await request("GET", "/cluster");
      trouble.hidden = true;
    } catch (error) {
      Object.assign(trouble, { textContent: `This list may be out of date. ${messageOf(error)}`, hidden: false });
    }
    draw();
  }

  async function readOwner() {
    const asked = open;
    if (asked.id === "") return;
    const summary = await request("GET", worldPath(asked.id)).catch(() => null); // the pane says what is wrong
    asked.owner = summary?.node ?? ""; // a move or another world has replaced it, if the answer is stale
    draw();
  }

  page.on(["worlds", "settings"], () => {
    if (open.id === (page.active?.id ?? "")) return;
    open = { id: page.active?.id ?? "", owner: "" };
    draw();
    readOwner();
  });
  draw();
  // Each has its own loop, because a world on a frozen node may be slow to answer.
  [readNodes, readOwner].forEach(async (read) => {
    for (;;) {
      await pause();
      if (panel.open && !document.hidden) await read();
    }
  });
}
