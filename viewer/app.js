// Puts the page together. To add a panel, write a function that takes the lab, and call it here.

import { call } from "./api.js";
import { attempt, toast } from "./dom.js";
import { addKeys } from "./keys.js";
import { Lab } from "./lab.js";
import { addDisplay } from "./panels/display.js";
import { addEditor } from "./panels/editor.js";
import { addGallery } from "./panels/gallery.js";
import { addInspector } from "./panels/inspector.js";
import { addPicker, showAddress } from "./panels/picker.js";
import { addPlot } from "./panels/plot.js";
import { addTimeline } from "./panels/timeline.js";
import { addTransport } from "./panels/transport.js";
import { addWorldPanel } from "./panels/world.js";
import { addTools } from "./tools.js";

/** @returns {Promise<Lab>} once the server answers */
async function connect() {
  try {
    const lab = new Lab((await call("GET", "/capabilities")).materials);
    await showAddress(lab);
    return lab;
  } catch {
    if (!document.querySelector("form.token")) toast("The server cannot be reached. Reconnecting…");
    while (document.querySelector("form.token")) await new Promise((resolve) => setTimeout(resolve, 200));
    await new Promise((resolve) => setTimeout(resolve, 2000));
    return connect();
  }
}

const lab = await connect();
addPicker(lab);
const openGallery = addGallery(lab);
for (const add of [
  addEditor,
  addTransport,
  addTimeline,
  addTools,
  addDisplay,
  addInspector,
  addPlot,
  addWorldPanel,
  addKeys,
])
  add(lab);
if (lab.panes.length === 0) attempt(openGallery);
