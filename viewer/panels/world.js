// The active world's snapshots and quality, its scene as a file, and its deletion.

import { listWorlds } from "../api.js";
import { attempt, button, download, field, group, menu, section, setChoices } from "../dom.js";
import { duration } from "../format.js";

/** @import {Lab} from "../lab.js" */

/** @param {Lab} lab */
export function addWorldPanel(lab) {
  /** @type {Map<string, string>} when each snapshot that this page took was taken */
  const moments = new Map();
  const snapshots = menu("Snapshot to restore", [], () => {});
  const restore = button("Restore", () => lab.active?.call("POST", "/restore", { snapshot_id: snapshots.value }));

  const list = async () => {
    const pane = lab.active;
    /** @type {{snapshot_id: string}[]} */
    const stored = pane ? (await pane.call("GET", "/snapshots")).snapshots : [];
    if (pane !== lab.active) return;
    setChoices(
      snapshots,
      stored.map(({ snapshot_id: id }) => [id, moments.get(id) ?? id]),
    );
    snapshots.selectedIndex = stored.length - 1;
    restore.disabled = stored.length === 0;
    chosen.hidden = restore.disabled;
  };

  const take = async () => {
    const pane = lab.active;
    if (!pane?.frame) return;
    const { snapshot_id: id } = await pane.call("POST", "/snapshots");
    moments.set(id, `${snapshots.length + 1}: at about ${duration(pane.frame.time)}`);
    await list();
  };

  const save = async () => {
    if (lab.active) download("scene.wdl", (await lab.active.call("GET", "/scene")).wdl);
  };

  const remove = async () => {
    const pane = lab.active;
    if (!pane || !confirm(`Delete “${pane.name || pane.id}” and its snapshots?`)) return;
    const others = lab.panes.length > 1 ? lab.panes : await listWorlds();
    lab.show(others.filter(({ id }) => id !== pane.id).slice(0, 1));
    await new Promise((resolve) => setTimeout(resolve, 200)); // for the requests about it that are under way
    await pane.call("DELETE", "");
    lab.announce("worlds");
  };

  /** @type {[string, string][]} */
  const tiers = [
    ["auto", "Follows the load"],
    ["low", "Low"],
    ["medium", "Medium"],
    ["high", "High"],
  ];
  const tier = menu("Quality", tiers, (quality) => lab.active?.call("PUT", "/precision", { quality }));
  const chosen = field("Snapshot", snapshots);
  for (const each of [restore, chosen]) each.classList.add("unboarded");
  section(
    "World",
    true,
    group(button("Take snapshot", take), restore),
    chosen,
    field("Quality", tier),
    group(button("Download WDL", save), button("Delete", remove)),
  );

  let shown = { id: "?", tier: "" };
  lab.on(["worlds", "frame", "settings"], () => {
    const stats = lab.active?.frame?.stats;
    const now = { id: lab.active?.id ?? "", tier: !stats || stats.auto ? "auto" : stats.quality };
    if (now.id !== shown.id) attempt(list);
    if (now.tier !== shown.tier) tier.value = now.tier;
    shown = now;
  });
}
