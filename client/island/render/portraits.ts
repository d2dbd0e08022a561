import {
  Box3,
  DirectionalLight,
  HemisphereLight,
  Mesh,
  MeshLambertMaterial,
  OrthographicCamera,
  Scene,
  Vector3,
  WebGLRenderer,
} from 'three';
import {
  type Resource,
  type StructureKind,
  structureKinds,
  type WareKind,
} from '../../../shared/island/content.ts';
import { armourLooks, enemyLooks, structureLook, weaponLooks } from './looks.ts';
import { crystal } from './models/buildings.ts';
import * as goods from './models/goods.ts';
import { around, bake, type Model, QUARTER, shifted, tilted } from './models/kit.ts';
import { paint } from './models/paint.ts';
import { fist } from './models/people.ts';

export type Subject = StructureKind | WareKind | Resource | 'crystal' | 'shop' | 'hands' | 'crab' | 'boss';

export const PORTRAIT_PIXELS = 128;

const dyed = (model: Model, colour: number): Model =>
  model.map((part) => (part.tinted ? { ...part, colour } : part));
/** From lying in the hand to slanting across the picture. */
const brandished = (weapon: Model): Model =>
  tilted(tilted(weapon.slice(1), [QUARTER, 0, 0]), [0, QUARTER - 0.5, 0.8]);

function assembled(kind: StructureKind): Model {
  const { body, head = [], headHeight = 0, arm = [] } = structureLook(kind, 1);
  return tilted(
    [...body, ...shifted(head, [0, headHeight, 0]), ...around(2, () => arm)],
    [0, headHeight ? 0.4 : QUARTER, 0],
  );
}

const subjects = (): Record<Subject, Model> => ({
  ...(Object.fromEntries(structureKinds.map((kind) => [kind, assembled(kind)])) as Record<
    StructureKind,
    Model
  >),
  axe: brandished(weaponLooks.axe),
  bow: brandished(weaponLooks.bow),
  sword: brandished(weaponLooks.sword),
  trident: brandished(weaponLooks.trident),
  hands: fist,
  shield: tilted(dyed(armourLooks.shield, paint.blue), [0, -QUARTER, 0]),
  helmet: goods.visor,
  chestplate: goods.cuirass,
  potion: goods.potion,
  clock: goods.watch,
  bed: goods.bed,
  gold: goods.coin,
  wood: goods.logs,
  stone: goods.stones,
  shop: goods.chest,
  crystal: crystal(1).slice(0, 3),
  crab: tilted(dyed(enemyLooks.crab.model, 0xff5238), [0, -0.3, -0.3]),
  boss: dyed(enemyLooks.boss.model, paint.violet),
});

/** Pictures for the panels, taken of the very models that stand on the island. */
function takePortraits(): Map<string, HTMLCanvasElement> {
  const renderer = new WebGLRenderer({ alpha: true, antialias: true });
  renderer.setSize(PORTRAIT_PIXELS, PORTRAIT_PIXELS, false);
  const sun = new DirectionalLight(0xfff4dc, 2.2);
  sun.position.set(0.6, 1.6, 3);
  const mesh = new Mesh(undefined, new MeshLambertMaterial({ vertexColors: true }));
  const scene = new Scene().add(sun, new HemisphereLight(0xffffff, 0x9090b0, 1.7), mesh);
  const camera = new OrthographicCamera(-0.52, 0.52, 0.52, -0.52, -5, 5);
  const portraits = new Map<string, HTMLCanvasElement>();
  for (const [subject, model] of Object.entries(subjects())) {
    const geometry = bake(model)
      .rotateY(0.5 - QUARTER)
      .rotateX(0.42)
      .center();
    const { x, y } = (geometry.boundingBox ?? new Box3()).getSize(new Vector3());
    mesh.geometry = geometry;
    mesh.scale.setScalar(1 / Math.max(x, y));
    renderer.render(scene, camera);
    const portrait = Object.assign(document.createElement('canvas'), {
      width: PORTRAIT_PIXELS,
      height: PORTRAIT_PIXELS,
    });
    portrait.getContext('2d')?.drawImage(renderer.domElement, 0, 0);
    portraits.set(subject, portrait);
  }
  renderer.dispose();
  renderer.forceContextLoss();
  return portraits;
}

let taken: Map<string, HTMLCanvasElement> | undefined;

export function portraitOf(subject: Subject): HTMLCanvasElement {
  taken ??= takePortraits();
  return taken.get(subject) as HTMLCanvasElement;
}
