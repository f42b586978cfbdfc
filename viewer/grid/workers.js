// The strips: how many there are, how long each takes and where, and losing one.

import { button, definitions, element, field, group, section } from "../dom.js";
import { count, number } from "../format.js";
import { slider } from "./rule.js";

/** @import {Board} from "./board.js" */
/** @import {Session} from "./session.js" */

const [MOST_ON_SLIDER, MOST_LISTED] = [16, 16];

/** @type {(session: Session, board: Board) => void} */
export function addWorkers(session, board) {
  const workers = slider("Workers", { min: 1, max: MOST_ON_SLIDER, step: 1 }, (wanted) =>
    session.apply({ type: "set_grid_workers", workers: wanted }),
  );
  const scars = element("input", { type: "checkbox", title: "A lost strip becomes zeros, and is not rebuilt" });
  const borders = element("input", { type: "checkbox", checked: true });
  borders.onchange = () => {
    board.showsStrips = borders.checked;
    board.redraw();
  };
  const act = (/** @type {string} */ action, more = {}) => session.call("POST", "/grid/workers", { action, ...more });
  const kill = button("Kill", () => act("kill", { scar: scars.checked }), {
    title: "Wipe one strip, and rebuild it from the checkpoint and the log",
  });
  const heal = button("Heal", () => act("heal"), { title: "Add a worker" });
  const chaos = button(
    "Auto-chaos",
    () => (session.present?.stats.chaos ? act("stop_chaos") : act("start_chaos", { scar: scars.checked })),
    {
      title: "Wait 10 s, kill, wait 5 s, heal, and so on",
    },
  );
  const timings = element("dl");
  section(
    "Workers",
    true,
    workers.row,
    group(kill, heal, chaos),
    field("Leave scars", scars),
    field("Borders", borders),
    timings,
  );

  session.onGrid(({ strips, max_workers, client_stepped }, { stats }) => {
    workers.show(strips.length, Math.min(max_workers, MOST_ON_SLIDER));
    [kill.disabled, heal.disabled, chaos.ariaPressed] = [
      strips.length === 1,
      strips.length === max_workers,
      String(!!stats.chaos),
    ];
    const rows = strips
      .slice(0, MOST_LISTED)
      .map(({ row, rows, step_ms, halo_ms, node }) => [
        `${row}–${row + rows - 1}`,
        (step_ms > 0 ? `step ${step_ms.toFixed(3)} ms, halo ${halo_ms.toFixed(3)}` : count(rows, "row", "rows")) +
          (node ? `, on ${node}` : ""),
      ]);
    if (strips.length > MOST_LISTED) rows.push(["", `and ${number(strips.length - MOST_LISTED)} more`]);
    timings.replaceChildren(...definitions(client_stepped ? [] : rows));
  });
}
