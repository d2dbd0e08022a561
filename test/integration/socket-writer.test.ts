import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setImmediate as nextPass } from 'node:timers/promises';
import tls from 'node:tls';
import { expect, test } from 'vitest';
import { SocketWriter } from '../../server/colyseus/socket-writer.ts';
import { atEnd } from '../support/clean-up.ts';
import { scratchFolder } from '../support/processes.ts';

const psk = randomBytes(32);
const shared = { ciphers: 'PSK+HIGH', maxVersion: 'TLSv1.2' };
const kinds = {
  TCP: { listen: () => createServer(), dial: (port) => connect(port, '127.0.0.1'), event: 'connection' },
  TLS: {
    listen: () => tls.createServer({ ...shared, pskCallback: () => psk }),
    dial: (port) =>
      tls.connect(port, '127.0.0.1', {
        ...shared,
        pskCallback: () => ({ psk, identity: 'test' }),
        checkServerIdentity: () => undefined,
      }),
    event: 'secureConnection',
  },
};

async function link({ listen, dial, event } = kinds.TCP) {
  const server = listen().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const reader = dial(server.address().port);
  const [stream] = await once(server, event);
  atEnd(() => {
    for (const end of [reader, stream]) end.destroy();
    server.close();
  });
  const socket = { close: () => stream.end('closed') };
  return { reader, stream, socket, writer: new SocketWriter(socket, stream) };
}

test.each(Object.keys(kinds))(
  'over %s, all arrives in order though the socket fills and drains',
  async (kind) => {
    const { reader, stream, socket, writer } = await link(kinds[kind]);
    const sent = [];
    const write = (bytes) => writer.write(sent[sent.push(randomBytes(bytes)) - 1]);
    while (stream.writableLength < 1_000_000) {
      for (const bytes of [3, 100_001, 70]) write(bytes);
      await nextPass();
    }
    const received = buffer(reader);
    // More frames than one system call takes.
    for (; stream.writableLength > 0; await nextPass()) write(11);
    for (let count = 0; count < 3000; count++) write(5);
    socket.close();
    expect((await received).equals(Buffer.concat([...sent, Buffer.from('closed')]))).toBe(true);
  },
);

test('a socket with room takes frames past its stream', async () => {
  const { reader, stream, writer } = await link();
  for (const text of ['patch', 'events']) writer.write(Buffer.from(text));
  expect(String((await once(reader, 'data'))[0])).toBe('patchevents');
  expect(stream.bytesWritten).toBe(0);
});

test("a file that has taken over a destroyed socket's descriptor gets none of its frames", async () => {
  const { stream, writer } = await link();
  const { fd } = stream._handle;
  const path = join(scratchFolder(), 'file');
  writer.write(Buffer.from('patch'));
  stream.destroy();
  const files = [];
  do files.push(openSync(path, 'a'));
  while (files.at(-1) < fd);
  expect(files.at(-1)).toBe(fd);
  await nextPass();
  for (const file of files) closeSync(file);
  expect(readFileSync(path, 'utf8')).toBe('');
});

test('a write to a socket that its peer has reset ends the stream with an error', async () => {
  const { reader, stream, writer } = await link();
  const failed = once(stream, 'error');
  reader.resetAndDestroy();
  writer.write(Buffer.from('patch'));
  expect((await failed)[0].code).toMatch(/EPIPE|ECONNRESET/);
});

test('a frame written after the closing is dropped, while the stream is still open for the reply', async () => {
  const { reader, stream } = await link();
  const socket = { close: () => stream.write('closed') };
  const writer = new SocketWriter(socket, stream);
  writer.write(Buffer.from('patch '));
  socket.close();
  writer.write(Buffer.from(' late'));
  await nextPass();
  stream.end();
  expect(String(await buffer(reader))).toBe('patch closed');
});
