// Each player kicks a ball of their own around a box. The engine moves them, and the state mirrors it.
import { schema, t } from '@colyseus/schema';
import { Chain, Circle, World } from 'planck';
import { SavedRoom } from 'tidekeep';

const Ball = schema(
  { x: t.number(), y: t.number(), vx: t.number(), vy: t.number(), kicks: t.uint32().default(0) },
  'Ball',
);
const State = schema({ steps: t.uint32().default(0), balls: t.map(Ball) }, 'Box');
const CORNERS = [-10, 10].flatMap((x) => [-x, x].map((y) => ({ x, y })));

export class Physics extends SavedRoom {
  saving = { store: process.env.STORE, unsaved: ['world', 'bodies'] };
  state = new State();
  world = new World({ gravity: { x: 0, y: -10 } });
  bodies = new Map();

  messages = {
    kick: ({ sessionId }, x) => {
      const body = this.bodies.get(sessionId);
      body.setLinearVelocity({ x, y: 10 });
      this.mirror(sessionId, body);
      return ++this.state.balls.get(sessionId).kicks;
    },
  };

  onCreate() {
    this.world.createBody().createFixture(new Chain(CORNERS, true));
    this.setFixedTimestep(({ dt }) => {
      this.world.step(dt);
      this.state.steps++;
      for (const [sessionId, body] of this.bodies) this.mirror(sessionId, body);
    }, 30);
  }

  onLoad() {
    for (const [sessionId, ball] of this.state.balls) this.addBody(sessionId, ball);
  }

  onJoin({ sessionId }) {
    this.state.balls.set(sessionId, new Ball({ x: Math.random() * 10 - 5, y: 5, vx: 0, vy: 0 }));
    this.addBody(sessionId, this.state.balls.get(sessionId));
  }

  onLeave({ sessionId }) {
    this.world.destroyBody(this.bodies.get(sessionId));
    this.bodies.delete(sessionId);
    this.state.balls.delete(sessionId);
  }

  addBody(sessionId, { x, y, vx, vy }) {
    const body = this.world.createDynamicBody({ position: { x, y }, linearVelocity: { x: vx, y: vy } });
    body.createFixture(new Circle(1), { density: 1, restitution: 0.8 });
    this.bodies.set(sessionId, body);
  }

  mirror(sessionId, body) {
    const { x: vx, y: vy } = body.getLinearVelocity();
    this.state.balls.get(sessionId).assign({ ...body.getPosition(), vx, vy });
  }
}
