// Puts the page together. To add a panel, write a function that takes the lab, and call it here.

import { call, untilReached } from "./api.js";
import { addDashboard } from "./board/dashboard.js";
import { attempt } from "./dom.js";
import { addKeys } from "./keys.js";
import { Lab } from "./lab.js";
import { isExported } from "./page/kernel.js";
import { addRestart, startScene } from "./page/scene.js";
import { addCluster } from "./panels/cluster.js";
import { addDisplay } from "./panels/display.js";
import { addDriving } from "./panels/driving.js";
import { addEditor } from "./panels/editor.js";
import { addGallery } from "./panels/gallery.js";
import { addInspector } from "./panels/inspector.js";
import { addPicker, showAddress } from "./panels/picker.js";
import { addPlot } from "./panels/plot.js";
import { addRobots } from "./panels/robots.js";
import { addTimeline } from "./panels/timeline.js";
import { addTransport } from "./panels/transport.js";
import { addWorldPanel } from "./panels/world.js";
import { addTools } from "./tools.js";

const scene = isExported && (await startScene());
const lab = await untilReached(async () => {
  const made = new Lab((await call("GET", "/capabilities")).materials);
  if (scene) made.sources.set(scene.id, scene.wdl);
  await showAddress(made);
  return made;
});
addPicker(lab);
const openGallery = scene ? null : addGallery(lab);
if (scene) addRestart(lab, scene.wdl);
for (const add of [
  addEditor,
  addTransport,
  addTimeline,
  addTools,
  addDashboard,
  addDisplay,
  addRobots,
  addDriving,
  addInspector,
  addPlot,
  addWorldPanel,
  addCluster,
  addKeys,
])
  add(lab);
if (openGallery && lab.panes.length === 0) attempt(openGallery);
