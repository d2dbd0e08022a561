// A lobby with a password, whose listing shows its metadata, and whose logic is in commands.
import { createHash } from 'node:crypto';
import { Command, Dispatcher } from '@colyseus/command';
import { schema, t } from '@colyseus/schema';
import { SavedRoom } from 'tidekeep';

const Member = schema({ name: t.string(), said: t.uint32().default(0) }, 'Member');
const Line = schema({ by: t.string(), text: t.string() }, 'Line');
const State = schema({ host: t.string(), members: t.map(Member), chat: t.array(Line) }, 'Lobby');

const hashOf = (password) => createHash('sha256').update(String(password)).digest('hex');

class Announce extends Command {
  async execute() {
    const { members, host } = this.state;
    if (!members.has(host)) this.state.host = [...members.keys()][0];
    await this.room.setMetadata({
      ...this.room.metadata,
      names: [...members.values()].map(({ name }) => name),
    });
  }
}

class Join extends Command {
  execute({ sessionId, name }) {
    this.state.members.set(sessionId, new Member({ name }));
    return new Announce();
  }
}

class Say extends Command {
  validate({ text }) {
    return typeof text === 'string';
  }

  execute({ sessionId, text }) {
    const member = this.state.members.get(sessionId);
    member.said++;
    if (this.state.chat.push(new Line({ by: member.name, text })) > 10) this.state.chat.shift();
  }
}

export class Lobby extends SavedRoom {
  saving = { store: process.env.STORE };
  state = new State();
  maxClients = 16;
  dispatcher = new Dispatcher(this);

  async onCreate({ title, password }) {
    this.passwordHash = hashOf(password);
    await this.setMetadata({ title, hasPassword: !!password });
    this.onMessage('say', ({ sessionId }, text) => {
      this.dispatcher.dispatch(new Say(), { sessionId, text });
      return this.state.members.get(sessionId).said;
    });
  }

  onAuth(_client, { password }) {
    return hashOf(password) === this.passwordHash;
  }

  async onJoin({ sessionId }, { name }) {
    await this.dispatcher.dispatch(new Join(), { sessionId, name });
  }

  async onLeave({ sessionId }) {
    this.state.members.delete(sessionId);
    await this.dispatcher.dispatch(new Announce());
  }

  onDispose() {
    this.dispatcher.stop();
  }
}
