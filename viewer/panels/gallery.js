// The scenes that are built into the server.

import { call, createWorld } from "../api.js";
import { button, byId, dialog, element } from "../dom.js";
import { tokenQuery } from "../token.js";

/** @import {Lab} from "../lab.js" */

/**
 * @param {Lab} lab
 * @returns {() => Promise<void>} opens the gallery
 */
export function addGallery(lab) {
  const cards = element("div", { className: "cards" });
  const gallery = dialog("Open a scene", cards);

  /** @param {{id: string, description: string, wdl: string}} example */
  const card = ({ id, description, wdl }) => {
    const start = async () => {
      gallery.close();
      const world = await createWorld(wdl);
      lab.sources.set(world.id, wdl);
      lab.show([world]);
    };
    const made = button("", start, { className: "card" });
    const picture = element("img", { alt: "", src: `/v1/examples/${id}/image.png?width=560&height=315${tokenQuery}` });
    made.append(
      picture,
      element("b", {}, id.replaceAll("-", " ")),
      element("span", { className: "quiet" }, description),
    );
    return made;
  };

  const open = async () => {
    if (cards.children.length === 0) cards.replaceChildren(...(await call("GET", "/examples")).examples.map(card));
    gallery.showModal();
  };
  byId("worlds").append(button("Scenes", open));
  return open;
}
