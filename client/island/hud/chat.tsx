import type { RenderableProps } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { islandLimits } from '../../../shared/island/limits.ts';
import { colourOfPlayer } from '../player-colour.ts';
import type { PlayProps, ViewerProps } from './parts.tsx';

export function ChatField({ play }: PlayProps) {
  const field = useRef<HTMLInputElement>(null);
  useLayoutEffect(() => {
    field.current?.focus();
    field.current?.setSelectionRange(islandLimits.chatLength, islandLimits.chatLength);
  }, []);
  const close = () => {
    if (play.panel.peek() === 'chat') play.panel.value = undefined;
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.isComposing || (event.key !== 'Enter' && event.key !== 'Escape')) return;
    event.preventDefault();
    const text = play.unsentLine.trim();
    if (event.key === 'Escape' || !text) play.unsentLine = '';
    else if (play.session.link === 'connected') play.chat(text);
    else return play.news.refuse('Not sent yet: waiting for the server');
    close();
  };
  return (
    <input
      ref={field}
      class="input"
      aria-label="Message"
      placeholder="Say something"
      enterKeyHint="send"
      maxLength={islandLimits.chatLength}
      defaultValue={play.unsentLine}
      onInput={({ currentTarget }) => {
        play.unsentLine = currentTarget.value;
      }}
      onKeyDown={onKeyDown}
      onBlur={close}
    />
  );
}

export function Chat({ viewer, children }: RenderableProps<ViewerProps>) {
  const { lines, mutes } = viewer.news;
  // Muting also takes away what has just been said.
  const heard = lines.value.filter(({ speaker }) => !speaker || !mutes.silences(speaker.character));
  return (
    <div class="island-chat">
      <div role="log" aria-label="Chat">
        {heard.map(({ id, speaker, text }) => (
          <p key={id} class="glass">
            {speaker && <bdi style={{ color: colourOfPlayer(speaker.player) }}>{speaker.player.name}: </bdi>}
            {text}
          </p>
        ))}
      </div>
      {children}
    </div>
  );
}
