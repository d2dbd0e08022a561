// A shooter at 60 steps a second, whose clients send inputs.
import { schema, t } from '@colyseus/schema';
import { SavedRoom } from 'tidekeep';

const SIZE = 20;
const Input = schema({ turn: t.int8(), fire: t.boolean() }, 'Input');
const Ship = schema(
  {
    x: t.float32(),
    y: t.float32(),
    angle: t.float32(),
    isAlive: t.boolean(),
    fired: t.uint32(),
    kills: t.uint32(),
  },
  'Ship',
);
const Bullet = schema({ x: t.float32(), y: t.float32() }, 'Bullet');
const State = schema({ tick: t.uint32().default(0), ships: t.map(Ship), bullets: t.map(Bullet) }, 'Arena');

const wrapped = (place) => (place + SIZE) % SIZE;

export class Shooter extends SavedRoom {
  saving = { store: process.env.STORE };
  state = new State();
  inputs = this.defineInput(Input);
  reloadedAt = new Map();
  nextBullet = 0;

  onCreate() {
    this.patchRate = 1000 / 60;
    this.setFixedTimestep(({ dt }) => this.step(dt), 60);
  }

  onJoin({ sessionId }) {
    this.state.ships.set(sessionId, new Ship({ angle: 0, fired: 0, kills: 0 }));
    this.respawn(sessionId);
  }

  onLeave({ sessionId }) {
    this.state.ships.delete(sessionId);
    this.reloadedAt.delete(sessionId);
  }

  respawn(sessionId) {
    this.state.ships
      .get(sessionId)
      ?.assign({ x: Math.random() * SIZE, y: Math.random() * SIZE, isAlive: true });
  }

  step(dt) {
    this.state.tick++;
    for (const [sessionId, ship] of this.state.ships) {
      for (const { turn, fire } of this.inputs.get(sessionId)) {
        ship.angle += (turn ?? 0) * 0.2;
        if (fire && ship.isAlive) this.fire(sessionId, ship);
      }
      ship.x = wrapped(ship.x + Math.cos(ship.angle) * 3 * dt);
      ship.y = wrapped(ship.y + Math.sin(ship.angle) * 3 * dt);
    }
    for (const [id, bullet] of this.state.bullets) if (!this.fly(bullet, dt)) this.state.bullets.delete(id);
  }

  fire(sessionId, ship) {
    const { tick, bullets } = this.state;
    if (this.reloadedAt.get(sessionId) > tick) return;
    this.reloadedAt.set(sessionId, tick + 6);
    ship.fired++;
    const unsynced = { angle: ship.angle, owner: ship, endsAt: tick + 90 };
    bullets.set(String(this.nextBullet++), Object.assign(new Bullet({ x: ship.x, y: ship.y }), unsynced));
  }

  fly(bullet, dt) {
    bullet.x = wrapped(bullet.x + Math.cos(bullet.angle) * 15 * dt);
    bullet.y = wrapped(bullet.y + Math.sin(bullet.angle) * 15 * dt);
    for (const [sessionId, ship] of this.state.ships) {
      if (ship === bullet.owner || !ship.isAlive || Math.hypot(ship.x - bullet.x, ship.y - bullet.y) > 2)
        continue;
      ship.isAlive = false;
      bullet.owner.kills++;
      this.savedClock.setTimeout('respawn', 500, sessionId);
      return false;
    }
    return this.state.tick < bullet.endsAt;
  }
}
