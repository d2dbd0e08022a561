interface IconProps {
  /** From `lucide-static` or `game-icon:NAME`. It is put in as markup, so never anything that a player sent. */
  svg: string;
  /** For an icon that has no text beside it. */
  label?: string;
  class?: string;
}

/** Takes the size and colour of the text around it. */
export function Icon({ svg, label, class: extraClass = '' }: IconProps) {
  return (
    <span
      class={`icon ${extraClass}`}
      role="img"
      aria-label={label}
      aria-hidden={!label}
      dangerouslySetInnerHTML={{ __html: svg }}
    />
  );
}
