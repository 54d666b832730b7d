// The page of `ptool profile --html`.
import { setChildren } from './dom.js';
import { ProfileGraph } from './profile_graph.js';
import { ProfileModel } from './profile_model.js';
import { detailCard, hotSpotCard } from './profile_tables.js';
import { openPage } from './shell.js';

const model = new ProfileModel(openPage());
setChildren(document.getElementById('explorer'), hotSpotCard(model));

const holder = document.getElementById('graph');
holder.after(detailCard(model));
new ProfileGraph(model, holder);

for (const cell of document.querySelectorAll('[data-label]')) {
  const label = model.labels.ids.indexOf(Number(cell.dataset.label));
  if (model.labels.code[label]) setChildren(cell, model.link(label));
}
